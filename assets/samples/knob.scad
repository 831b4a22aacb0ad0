// A five-lobed clamping knob for an M8 nut.
$fn = 60;
module lobes() offset(3) offset(-3) difference() {
    circle(22);
    for (i = [1:5]) rotate(i * 72) translate([25, 0]) circle(9);
}
difference() {
    union() {
        linear_extrude(8) lobes();
        translate([0, 0, 8]) linear_extrude(2, scale = 0.92) lobes();
        rotate_extrude() polygon([[0, 9], [13, 9], [13, 10], [11.5, 11], [10.5, 13], [10, 20], [9, 21], [0, 21]]);
    }
    translate([0, 0, -1]) cylinder(23, d = 8.4, $fn = 36);
    translate([0, 0, 14]) cylinder(8, d = 15.2, $fn = 6);
}
