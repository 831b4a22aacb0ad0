// A case for a small circuit board. Its divider is under one line wide, and its label window needs supports.
$fn = 32;
module outline(inset) offset(5 - inset) square([56, 34], center = true);
difference() {
    linear_extrude(20) outline(0);
    translate([0, 0, 2]) linear_extrude(20) outline(2);
    translate([0, 0, 18]) linear_extrude(3) outline(1);
    translate([8, -23, 7]) cube([13, 4, 6]);
    translate([-22, -23, 6]) cube([20, 2.6, 8]);
    for (y = [-10:5:10]) translate([29, y - 1, 6]) cube([5, 2, 9]);
}
for (x = [-25, 25], y = [-14, 14]) translate([x, y, 1]) difference() {
    cylinder(6, d = 6);
    translate([0, 0, 1.5]) cylinder(6, d = 2.5);
}
translate([-8, -9, 1]) cube([0.3, 29.5, 11]);
