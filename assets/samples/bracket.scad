// An L-bracket for a NEMA 17 stepper motor.
$fn = 48;
module slab(width, length, thickness) linear_extrude(thickness) hull() {
    translate([-width / 2, 0]) square([width, 1]);
    for (side = [-1, 1]) translate([side * (width / 2 - 6), length - 6]) circle(6);
}
difference() {
    union() {
        mirror([0, 1, 0]) slab(52, 44, 4);
        rotate([90, 0, 0]) slab(52, 50, 4);
        for (x = [-26, 22.5]) translate([x, 0, 0]) rotate([90, 0, 90]) linear_extrude(3.5) polygon([[-3, 3], [-34, 3], [-34, 4], [-4, 38], [-3, 38]]);
    }
    translate([0, 1, 27]) rotate([90, 0, 0]) {
        cylinder(6, d = 23);
        for (x = [-15.5, 15.5], y = [-15.5, 15.5]) translate([x, y]) cylinder(6, d = 3.5, $fn = 24);
    }
    for (x = [-13, 13]) hull() for (y = [-16, -34]) translate([x, y, -1]) cylinder(6, d = 5.5, $fn = 32);
}
