//! One set of colours, fonts and spacings for the panels, the viewport and its legend.

use crate::gpu::{Colors, Ramp, Rgba};
use egui::{Color32, CornerRadius, FontData, FontFamily, FontId, Stroke, TextStyle, vec2};
use meshloupe_core::check::{Kind, Severity, Verdict};

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

const fn rgba(rgb: u32) -> Rgba {
    (rgb << 8 | 255).to_be_bytes()
}

/// The colours that differ between the dark and the light theme.
pub struct Palette {
    /// The background of pages and text fields.
    pub page: Color32,
    /// The background of the 3D view. In the dark theme it is light enough to show a shadow.
    pub viewport: Color32,
    /// The printer's bed.
    pub plate: Color32,
    /// The opacity of a shadow at its darkest.
    pub shadow: f32,
    pub panel: Color32,
    /// The fill of cards, and of buttons at rest.
    pub raised: Color32,
    pub hovered: Color32,
    pub line: Color32,
    pub text: Color32,
    /// The colour of secondary text, and of the floor's lines.
    pub weak: Color32,
    pub accent: Color32,
    pub good: Color32,
    pub warn: Color32,
    pub bad: Color32,
    /// The neutral colour of a model's surface.
    part: Rgba,
}

pub const DARK: Palette = Palette {
    page: hex(0x14161a),
    viewport: hex(0x2b2f37),
    plate: hex(0x3a3f49),
    shadow: 0.75,
    panel: hex(0x1c1f24),
    raised: hex(0x282c33),
    hovered: hex(0x343942),
    line: hex(0x30353d),
    text: hex(0xe4e7ec),
    weak: hex(0x98a1ae),
    accent: hex(0x62a5ff),
    good: hex(0x4fcf97),
    warn: hex(0xf2bb4b),
    bad: hex(0xff7361),
    part: rgba(0xc6ccd6),
};

pub const LIGHT: Palette = Palette {
    page: hex(0xeceef2),
    viewport: hex(0xe9ebef),
    plate: hex(0xd3d7de),
    shadow: 0.45,
    panel: hex(0xfbfbfc),
    raised: hex(0xeceef1),
    hovered: hex(0xdde1e7),
    line: hex(0xd9dde3),
    text: hex(0x1d2128),
    weak: hex(0x5f6875),
    accent: hex(0x1c66d6),
    good: hex(0x0d7f52),
    warn: hex(0x996200),
    bad: hex(0xc9331f),
    part: rgba(0xb9c2cf),
};

pub const AXES: [Color32; 3] = [hex(0xe5605a), hex(0x55b060), hex(0x5590f0)];
pub const SECTION_CAP: Color32 = hex(0x4f8fe0);
// These mark a feature that has been measured, and the one under the pointer.
pub const MEASURED: Color32 = hex(0x3d8bff);
/// The box round a body that a save has made, fused or split.
pub const CHANGED_BODY: Color32 = hex(0xffb000);
pub const HOVERED: Color32 = hex(0x19c2d8);
// These mark the faces that a repair added, removed, and moved or turned.
pub const ADDED: Color32 = hex(0x2fd6a3);
pub const REMOVED: Color32 = hex(0xff5468);
pub const CHANGED: Color32 = hex(0xe8d48a);
// These are a layer's outer and inner perimeters, the grooves between them, and the infill that they enclose.
pub const OUTER_LINE: Color32 = hex(0x3f8cf0);
pub const INNER_LINE: Color32 = hex(0x86b8f7);
pub const LINE_GROOVE: Color32 = hex(0x1b437c);
pub const INFILL: Color32 = hex(0x5f7799);
// These mark what is under one line wide: where the slicer widens it, and where it prints nothing.
pub const WIDENED_LINE: Color32 = hex(0xf7e3a1);
pub const NO_LINE: Color32 = hex(0xf29aa4);
/// The colour between the lines of a bridge.
pub const BRIDGE_GROOVE: Color32 = hex(0x0f5f4a);
/// The fill of the layer under the one that is shown.
pub const LAYER_BELOW: Color32 = hex(0xc3d2e8);
pub const SECTION_EDGE: Rgba = rgba(0x173a6b);
/// The colours of walls, from thin to thick.
const THICKNESS: [Rgba; 5] = [
    rgba(0xe0342c),
    rgba(0xf5dc6e),
    rgba(0xa5d894),
    rgba(0x66c0c8),
    rgba(0x5b93d6),
];

impl Palette {
    pub fn of(ui: &egui::Ui) -> &'static Self {
        if ui.visuals().dark_mode {
            &DARK
        } else {
            &LIGHT
        }
    }

    pub fn verdict(&self, verdict: Verdict) -> Color32 {
        match verdict {
            Verdict::Pass => self.good,
            Verdict::Warn => self.warn,
            Verdict::Fail => self.bad,
        }
    }

    pub fn severity(&self, severity: Severity) -> Color32 {
        if severity == Severity::Info {
            self.weak
        } else {
            self.verdict(severity.verdict())
        }
    }

    /// Returns the panel's colour with a touch of another.
    pub fn tinted(&self, color: Color32) -> Color32 {
        self.panel.lerp_to_gamma(color, 0.16)
    }

    pub fn frame_colors(&self) -> Colors {
        Colors {
            background: self.viewport.to_array(),
            part: self.part,
            back_face: rgba(0x84507e),
            outline: self.accent.to_array(),
            ghost: rgba(0x9fb4d8),
            overhang: [
                rgba(0x3fbf8f),
                rgba(0xf2dc7a),
                rgba(0xf2dc7a),
                rgba(0xf58a3c),
                rgba(0xe0263e),
            ],
        }
    }

    /// Returns the ramp for changes: orange for removed material, the model's neutral colour at
    /// zero, and blue for added material.
    pub fn deviation_ramp(&self) -> Ramp {
        Ramp {
            colors: [
                rgba(0xe2571b),
                rgba(0xf5a869),
                self.part,
                rgba(0x6db3f2),
                rgba(0x1f6fe0),
            ],
            span: [-1.0, 1.0],
            has_step: false,
        }
    }
}

/// Returns the ramp for wall thickness. It spans four times the limit, so that the limit falls on
/// the second colour.
pub fn thickness_ramp(min_wall_mm: f64) -> Ramp {
    Ramp {
        colors: THICKNESS,
        span: [0.0, 4.0 * min_wall_mm as f32],
        has_step: true,
    }
}

/// Returns the colour of a kind of finding. Many of the colours are from the Okabe-Ito and Tol palettes,
/// which stay apart under the common kinds of colour blindness. The kinds that most often occur
/// together get the most distinct ones.
pub fn kind_color(kind: Kind) -> Color32 {
    hex(match kind {
        Kind::BoundaryEdges => 0xff5a1f,
        Kind::MisorientedEdges => 0xe879c0,
        Kind::InvertedShells => 0xaa4499,
        Kind::NoLayers | Kind::NoVolume | Kind::TooLarge | Kind::WrongBodyCount => 0xcc3311,
        Kind::LostFeatures => 0xff3b4e,
        Kind::TightGaps => 0xff4fd8,
        Kind::FloatingParts => 0xff8c42,
        Kind::PoorBedContact | Kind::SuspectUnit => 0xf0e442,
        Kind::Unsteady => 0xffc857,
        Kind::TrappedSupports => 0xe5484d,
        Kind::SmallDrains => 0x5ec8e5,
        Kind::Warping => 0xd9a066,
        Kind::UndersizeHoles => 0x7fb3ff,
        Kind::HiddenShells => 0xc77dff,
        Kind::TrappedResin => 0xffa94d,
        Kind::SuctionCups => 0xff6f91,
        Kind::Unsupported => 0xb44cf5,
        Kind::Bridges => 0x2fd6a3,
        Kind::NonManifoldEdges => 0xf0e442,
        Kind::NonManifoldVertices => 0xbbcc33,
        Kind::OpenByIndex | Kind::UnappliedGeometry => 0xddaa33,
        Kind::SelfIntersections => 0xee3377,
        Kind::OverlappingShells => 0xee8866,
        Kind::Collisions => 0xcc6677,
        Kind::ThinWalls => 0xffb000,
        Kind::DuplicateTriangles => 0x44bb99,
        Kind::DegenerateTriangles => 0x33bbee,
        Kind::OrphanVertices | Kind::MovedVertices => 0x4a90ff,
        Kind::Islands => 0x009988,
        Kind::Overhangs => 0x8f7df0,
        Kind::StrayShells => 0x999933,
        Kind::SharpEdges => 0x77aadd,
        Kind::Slivers => 0x66ccee,
        Kind::WarpedPolygons => 0xddcc77,
        Kind::ClosedSeams | Kind::HairlineCracks => 0x00c48c,
        _ => 0xee7733,
    })
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub const BODY: FontId = FontId::proportional(13.0);
pub const SMALL: FontId = FontId::proportional(11.5);

/// Gives egui our fonts, and our style for both themes.
pub fn install(ctx: &egui::Context) {
    ctx.set_fonts(fonts());
    ctx.style_mut_of(egui::Theme::Dark, |style| apply(style, &DARK));
    ctx.style_mut_of(egui::Theme::Light, |style| apply(style, &LIGHT));
}

fn fonts() -> egui::FontDefinitions {
    let mut fonts = egui::FontDefinitions::default();
    let files: [(&str, &[u8]); 3] = [
        ("Inter", include_bytes!("../assets/fonts/Inter-Regular.otf")),
        (
            "Inter SemiBold",
            include_bytes!("../assets/fonts/Inter-SemiBold.otf"),
        ),
        ("Phosphor", include_bytes!("../assets/fonts/Phosphor.ttf")),
    ];
    for (name, bytes) in files {
        let data = FontData::from_static(bytes);
        fonts.font_data.insert(name.to_owned(), data.into());
    }
    // Each family falls back on Phosphor for icons, and then on egui's fonts.
    let fallbacks = fonts
        .families
        .remove(&FontFamily::Proportional)
        .unwrap_or_default();
    for (family, first) in [
        (FontFamily::Proportional, "Inter"),
        (bold(0.0).family, "Inter SemiBold"),
    ] {
        let mut names = vec![first.to_owned(), "Phosphor".to_owned()];
        names.extend_from_slice(&fallbacks);
        fonts.families.insert(family, names);
    }
    fonts
}

fn apply(style: &mut egui::Style, palette: &Palette) {
    style.text_styles.extend([
        (TextStyle::Body, BODY),
        (TextStyle::Button, BODY),
        (TextStyle::Small, SMALL),
        (TextStyle::Heading, bold(16.0)),
    ]);
    style.spacing.item_spacing = vec2(6.0, 6.0);
    style.spacing.button_padding = vec2(8.0, 4.0);
    style.spacing.interact_size = vec2(24.0, 24.0);
    style.spacing.slider_rail_height = 4.0;
    style.spacing.combo_height = 360.0;
    style.spacing.tooltip_width = 300.0;
    style.interaction.selectable_labels = false;
    // A scroll bar that fades in with a new verdict would draw frames while the checks need the
    // processor.
    style.animation_time = 0.0;
    apply_to_visuals(&mut style.visuals, palette);
    apply_to_widgets(&mut style.visuals.widgets, palette);
}

fn apply_to_visuals(visuals: &mut egui::Visuals, palette: &Palette) {
    visuals.panel_fill = palette.panel;
    visuals.window_fill = palette.panel;
    visuals.extreme_bg_color = palette.page;
    visuals.faint_bg_color = palette.raised;
    visuals.weak_text_color = Some(palette.weak);
    visuals.warn_fg_color = palette.warn;
    visuals.error_fg_color = palette.bad;
    visuals.hyperlink_color = palette.accent;
    visuals.window_stroke = Stroke::new(1.0, palette.line);
    visuals.selection.bg_fill = palette.panel.lerp_to_gamma(palette.accent, 0.28);
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;
}

fn apply_to_widgets(widgets: &mut egui::style::Widgets, palette: &Palette) {
    let states = [
        (&mut widgets.noninteractive, palette.panel),
        (&mut widgets.inactive, palette.raised),
        (&mut widgets.hovered, palette.hovered),
        (&mut widgets.active, palette.hovered),
        (&mut widgets.open, palette.hovered),
    ];
    for (state, fill) in states {
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
        state.bg_stroke = Stroke::NONE;
        state.fg_stroke = Stroke::new(1.2, palette.text);
        state.corner_radius = CornerRadius::same(5);
        state.expansion = 0.0;
    }
    widgets.inactive.bg_fill = palette.hovered;
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, palette.line);
}
