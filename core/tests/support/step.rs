//! STEP files, written entity by entity.

use glam::DVec3;
use meshloupe_core::mesh::Mesh;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct StepFile(Vec<String>);

/// The references to a product's entities.
#[derive(Clone)]
pub struct Product {
    pub definition: String,
    pub shape: String,
    pub representation: String,
}

/// The references to the entities that put one product into another.
pub struct Usage {
    pub occurrence: String,
    pub shape: String,
    pub relationship: String,
}

impl StepFile {
    /// Returns its reference.
    pub fn add(&mut self, entity: impl Into<String>) -> String {
        self.0.push(entity.into());
        format!("#{}", self.0.len())
    }

    pub fn text(&self) -> String {
        let entities: String = (1..)
            .zip(&self.0)
            .map(|(id, entity)| format!("#{id} = {entity};\n"))
            .collect();
        format!(
            "ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\nDATA;\n{entities}ENDSEC;\nEND-ISO-10303-21;\n"
        )
    }

    pub fn triple(&mut self, kind: &str, DVec3 { x, y, z }: DVec3) -> String {
        self.add(format!("{kind}('',({x:.12},{y:.12},{z:.12}))"))
    }

    pub fn frame(&mut self, origin: DVec3, z: DVec3, x: DVec3) -> String {
        let parts = [
            self.triple("CARTESIAN_POINT", origin),
            self.triple("DIRECTION", z),
            self.triple("DIRECTION", x),
        ];
        self.add(format!("AXIS2_PLACEMENT_3D('',{})", parts.join(",")))
    }

    fn vertex(&mut self, position: DVec3) -> String {
        let point = self.triple("CARTESIAN_POINT", position);
        self.add(format!("VERTEX_POINT('',{point})"))
    }

    fn edge(&mut self, from: &str, to: &str, curve: String) -> String {
        let curve = self.add(curve);
        self.add(format!("EDGE_CURVE('',{from},{to},{curve},.T.)"))
    }

    fn line(&mut self, from: DVec3, to: DVec3) -> String {
        let (point, direction) = (
            self.triple("CARTESIAN_POINT", from),
            self.triple("DIRECTION", (to - from).normalize()),
        );
        format!(
            "LINE('',{point},{})",
            self.add(format!("VECTOR('',{direction},1.)"))
        )
    }

    fn face(&mut self, surface: String, edges: &[(&str, bool)]) -> String {
        let used: Vec<_> = edges
            .iter()
            .map(|(edge, is_forward)| {
                self.add(format!(
                    "ORIENTED_EDGE('',*,*,{edge},.{}.)",
                    if *is_forward { "T" } else { "F" }
                ))
            })
            .collect();
        let outline = self.add(format!("EDGE_LOOP('',({}))", used.join(",")));
        let (bound, surface) = (
            self.add(format!("FACE_OUTER_BOUND('',{outline},.T.)")),
            self.add(surface),
        );
        self.add(format!("ADVANCED_FACE('',({bound}),{surface},.T.)"))
    }

    fn plane(&mut self, origin: DVec3, normal: DVec3) -> String {
        format!(
            "PLANE('',{})",
            self.frame(origin, normal, normal.any_orthonormal_vector())
        )
    }

    fn shell(&mut self, faces: &[String]) -> String {
        self.add(format!("CLOSED_SHELL('',({}))", faces.join(",")))
    }

    /// A shell with a flat face for each triangle.
    pub fn faceted(&mut self, mesh: &Mesh) -> String {
        let vertices: Vec<_> = mesh
            .positions
            .iter()
            .map(|&position| self.vertex(position))
            .collect();
        let (mut edges, mut faces) = (BTreeMap::new(), Vec::new());
        for &[a, b, c] in &mesh.triangles {
            let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| {
                let (low, high) = (from.min(to), from.max(to));
                let edge = edges.entry((low, high)).or_insert_with(|| {
                    let line = self.line(mesh.position(low), mesh.position(high));
                    self.edge(&vertices[low], &vertices[high], line)
                });
                (edge.clone(), from < to)
            });
            let plane = self.plane(
                mesh.position(a),
                meshloupe_core::geometry::triangle::normal(
                    [a, b, c].map(|vertex| mesh.position(vertex)),
                ),
            );
            faces.push(
                self.face(
                    plane,
                    &sides
                        .each_ref()
                        .map(|(edge, is_forward)| (edge.as_str(), *is_forward)),
                ),
            );
        }
        self.shell(&faces)
    }

    /// The shell of an upright prism. `curve` gives the entity of its curved side at a height, which runs from
    /// `ends[0]` to `ends[1]`, and `wall` the surface over that. A flat side closes it.
    fn curved_prism(
        &mut self,
        ends: [DVec3; 2],
        height: f64,
        curve: impl Fn(&mut Self, f64) -> String,
        wall: String,
    ) -> String {
        let up = DVec3::Z * height;
        let corners = [ends[0], ends[1], ends[0] + up, ends[1] + up];
        let vertices = corners.map(|corner| self.vertex(corner));
        let [low, high] = [(0, 0.0), (2, height)].map(|(first, z)| {
            let curve = curve(self, z);
            self.edge(&vertices[first], &vertices[first + 1], curve)
        });
        let [low_chord, high_chord, start, end] =
            [(1, 0), (3, 2), (0, 2), (1, 3)].map(|(from, to)| {
                let line = self.line(corners[from], corners[to]);
                self.edge(&vertices[from], &vertices[to], line)
            });
        let [bottom, top, side] = [
            (ends[0], -DVec3::Z),
            (up, DVec3::Z),
            (ends[0], (ends[0] - ends[1]).cross(DVec3::Z).normalize()),
        ]
        .map(|(origin, normal)| self.plane(origin, normal));
        let faces = [
            self.face(bottom, &[(&low, false), (&low_chord, false)]),
            self.face(top, &[(&high, true), (&high_chord, true)]),
            self.face(
                wall,
                &[(&low, true), (&end, true), (&high, false), (&start, false)],
            ),
            self.face(
                side,
                &[
                    (&low_chord, true),
                    (&start, true),
                    (&high_chord, false),
                    (&end, false),
                ],
            ),
        ];
        self.shell(&faces)
    }

    /// Half of a cylinder, 10 tall.
    pub fn half_rod(&mut self, radius: f64) -> String {
        let circle = |file: &mut Self, z: f64| {
            format!(
                "CIRCLE('',{},{radius:?})",
                file.frame(DVec3::Z * z, DVec3::Z, DVec3::X)
            )
        };
        let wall = format!(
            "CYLINDRICAL_SURFACE('',{},{radius:?})",
            self.frame(DVec3::ZERO, DVec3::Z, DVec3::X)
        );
        self.curved_prism([DVec3::X * radius, -DVec3::X * radius], 10.0, circle, wall)
    }

    /// Over the parabola x = y² / 4 up to x = 9, 10 tall. Its wall is the same curve as a spline.
    pub fn parabolic_prism(&mut self) -> String {
        let parabola = |file: &mut Self, z: f64| {
            format!(
                "PARABOLA('',{},1.)",
                file.frame(DVec3::Z * z, -DVec3::Z, DVec3::X)
            )
        };
        let poles = [[9.0, 6.0, 0.0], [-9.0, 0.0, 0.0], [9.0, -6.0, 0.0]].map(DVec3::from);
        let listed = poles
            .map(|pole| self.triple("CARTESIAN_POINT", pole))
            .join(",");
        let spline = self.add(format!(
            "B_SPLINE_CURVE_WITH_KNOTS('',2,({listed}),.UNSPECIFIED.,.F.,.F.,(3,3),(0.,1.),.UNSPECIFIED.)"
        ));
        let direction = self.triple("DIRECTION", DVec3::Z);
        let wall = format!(
            "SURFACE_OF_LINEAR_EXTRUSION('',{spline},{})",
            self.add(format!("VECTOR('',{direction},1.)"))
        );
        self.curved_prism([poles[0], poles[2]], 10.0, parabola, wall)
    }

    pub fn solid(&mut self, shell: &str) -> String {
        self.add(format!("MANIFOLD_SOLID_BREP('',{shell})"))
    }

    /// A solid with a flat face for each triangle.
    pub fn solid_of(&mut self, mesh: &Mesh) -> String {
        let shell = self.faceted(mesh);
        self.solid(&shell)
    }

    /// The shell of a dome on the plane z = 0. It is a `surface` about the z axis, with these further attributes.
    pub fn dome(&mut self, surface: &str, attributes: &str, base_radius: f64) -> String {
        let frame = self.frame(DVec3::ZERO, DVec3::Z, DVec3::X);
        let vertex = self.vertex(DVec3::X * base_radius);
        let rim = self.edge(
            &vertex,
            &vertex,
            format!("CIRCLE('',{frame},{base_radius:?})"),
        );
        let base = self.plane(DVec3::ZERO, -DVec3::Z);
        let faces = [
            self.face(base, &[(&rim, false)]),
            self.face(
                format!("{surface}('',{frame},{attributes})"),
                &[(&rim, true)],
            ),
        ];
        self.shell(&faces)
    }

    /// A tessellated solid. `exact` is the solid that it repeats, or `$`.
    pub fn tessellated(&mut self, mesh: &Mesh, exact: &str) -> String {
        let points: Vec<_> = mesh
            .positions
            .iter()
            .map(|DVec3 { x, y, z }| format!("({x:?},{y:?},{z:?})"))
            .collect();
        let triangles: Vec<_> = mesh
            .indices()
            .iter()
            .map(|[a, b, c]| format!("({},{},{})", a + 1, b + 1, c + 1))
            .collect();
        let count = points.len();
        let points = self.add(format!(
            "COORDINATES_LIST('',{count},({}))",
            points.join(",")
        ));
        let face = self.add(format!(
            "TRIANGULATED_FACE('',{points},{count},(),$,(),({}))",
            triangles.join(",")
        ));
        self.add(format!("TESSELLATED_SOLID('Mesh',({face}),{exact})"))
    }

    /// `prefix` is that of its unit, the metre: `.MILLI.` or `.CENTI.`.
    pub fn representation(&mut self, prefix: &str, items: &[String]) -> String {
        let unit = self.add(format!(
            "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT({prefix},.METRE.))"
        ));
        let context = self.add(format!("(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT(({unit})) REPRESENTATION_CONTEXT('',''))"));
        self.add(format!(
            "SHAPE_REPRESENTATION('',({}),{context})",
            items.join(",")
        ))
    }

    pub fn product(&mut self, name: &str, prefix: &str, items: &[String]) -> Product {
        let representation = self.representation(prefix, items);
        let product = self.add(format!("PRODUCT('{name}','{name}','',())"));
        let formation = self.add(format!("PRODUCT_DEFINITION_FORMATION('','',{product})"));
        let definition = self.add(format!("PRODUCT_DEFINITION('','',{formation},$)"));
        let shape = self.add(format!("PRODUCT_DEFINITION_SHAPE('','',{definition})"));
        self.add(format!(
            "SHAPE_DEFINITION_REPRESENTATION({shape},{representation})"
        ));
        Product {
            definition,
            shape,
            representation,
        }
    }

    /// A relationship that moves the representation `child` into `parent`.
    pub fn move_into(&mut self, parent: &str, child: &str, at: DVec3, x_axis: DVec3) -> String {
        let (from, to) = (
            self.frame(DVec3::ZERO, DVec3::Z, DVec3::X),
            self.frame(at, DVec3::Z, x_axis),
        );
        let motion = self.add(format!("ITEM_DEFINED_TRANSFORMATION('','',{from},{to})"));
        self.add(format!("(REPRESENTATION_RELATIONSHIP('','',{child},{parent}) REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({motion}))"))
    }

    /// An item that places a representation by `target`, a frame or an operator.
    pub fn mapped_item(&mut self, representation: &str, target: &str) -> String {
        let origin = self.frame(DVec3::ZERO, DVec3::Z, DVec3::X);
        let map = self.add(format!("REPRESENTATION_MAP({origin},{representation})"));
        self.add(format!("MAPPED_ITEM('',{map},{target})"))
    }

    /// A usage that does not say where the child goes.
    pub fn add_usage(&mut self, parent: &Product, child: &Product) -> String {
        self.add(format!(
            "NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',{},{},$)",
            parent.definition, child.definition
        ))
    }

    /// A usage that `relationship` places.
    pub fn place_by(&mut self, parent: &Product, child: &Product, relationship: String) -> Usage {
        let occurrence = self.add_usage(parent, child);
        let shape = self.add(format!("PRODUCT_DEFINITION_SHAPE('','',{occurrence})"));
        self.add(format!(
            "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relationship},{shape})"
        ));
        Usage {
            occurrence,
            shape,
            relationship,
        }
    }

    pub fn place(&mut self, parent: &Product, child: &Product, at: DVec3, x_axis: DVec3) -> Usage {
        let relationship =
            self.move_into(&parent.representation, &child.representation, at, x_axis);
        self.place_by(parent, child, relationship)
    }

    pub fn styled(&mut self, item: &str) -> String {
        self.add(format!("STYLED_ITEM('',(),{item})"))
    }

    pub fn hide(&mut self, item: &str) {
        self.add(format!("INVISIBILITY(({item}))"));
    }

    /// The entity as it was added.
    pub fn entity(&mut self, reference: &str) -> &mut String {
        &mut self.0[reference[1..].parse::<usize>().unwrap() - 1]
    }

    /// A file of one solid in mm.
    pub fn of_shell(shell: impl FnOnce(&mut Self) -> String) -> String {
        let mut file = Self::default();
        let shell = shell(&mut file);
        let solid = file.solid(&shell);
        file.product("Part", ".MILLI.", &[solid]);
        file.text()
    }
}
