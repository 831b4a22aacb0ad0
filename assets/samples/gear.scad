// A helical spur gear with a keyed hub.
$fn = 64;
teeth = 22;
module tooth() polygon([[19.5, -2.1], [22, -1.7], [24, -0.75], [24, 0.75], [22, 1.7], [19.5, 2.1]]);
difference() {
    union() {
        linear_extrude(10, twist = 12, slices = 5) {
            circle(20, $fn = teeth * 2);
            for (i = [1:teeth]) rotate(i * 360 / teeth) tooth();
        }
        cylinder(15, r = 8);
        translate([0, 0, 15]) cylinder(1, 8, 7);
    }
    translate([0, 0, 7]) rotate_extrude() polygon([[8.5, 4], [9.5, 0], [16, 0], [17.5, 4]]);
    for (i = [1:5]) rotate(i * 72) translate([12.75, 0, -1]) cylinder(12, r = 2.6, $fn = 32);
    translate([0, 0, -1]) cylinder(18, r = 4);
    translate([0, -1.5, -1]) cube([5.4, 3, 18]);
}
