//! One file's card in the folder view: its thumbnail, name, size and verdict.

use super::choices::verdict_of;
use crate::state::{GalleryEntry, THUMBNAIL_SIZE};
use crate::support::{ByIdentity, wording};
use crate::theme::{self, Palette, SMALL};
use crate::ui::icons;
use crate::ui::panels::verdict::icon_of;
use crate::ui::widgets::{paint_card, truncated_line};
use crate::view::Glyph;
use egui::{
    Align2, Color32, FontId, Rect, Role, Sense, TextureHandle, TextureId, Ui, Vec2, WidgetInfo,
    pos2, vec2,
};
use meshloupe_core::check::{Kind, Verdict};

/// The height of the four lines below the thumbnail, in points.
const TEXT_HEIGHT: f32 = 82.0;
/// The space on either side of the text, in points.
const TEXT_MARGIN: f32 = 11.0;
const NEEDS_SUPPORTS: &str = "Needs supports";

/// The thumbnails that are uploaded as textures, each with the encoded image that it came from.
#[derive(Default)]
pub struct Thumbnails(Vec<(ByIdentity<Vec<u8>>, TextureHandle)>);

impl Thumbnails {
    /// Keeps a file's thumbnail for this frame, and returns its texture, which comes from `last_frame` if it is there.
    pub fn add(
        &mut self,
        ui: &Ui,
        entry: &GalleryEntry,
        last_frame: &mut Self,
    ) -> Option<TextureId> {
        let summary = entry.outcome.as_ref()?.as_ref().ok()?;
        let [dark, light] = summary.thumbnails.as_ref()?;
        let bytes = if ui.visuals().dark_mode { dark } else { light };
        let texture = match last_frame.0.iter().position(|(known, _)| known == bytes) {
            Some(index) => last_frame.0.swap_remove(index).1,
            None => upload(ui, &entry.name, bytes)?,
        };
        let id = texture.id();
        self.0.push((bytes.clone(), texture));
        Some(id)
    }
}

fn upload(ui: &Ui, name: &str, encoded: &[u8]) -> Option<TextureHandle> {
    let picture = image::load_from_memory(encoded).ok()?.into_rgb8();
    let size = [picture.width() as usize, picture.height() as usize];
    let pixels = egui::ColorImage::from_rgb(size, &picture);
    Some(ui.load_texture(name, pixels, egui::TextureOptions::LINEAR))
}

/// What a card says of its file.
struct Caption<'a> {
    icon: &'static str,
    color: Color32,
    headline: &'a str,
    reason: &'a str,
    size: &'a str,
    /// Whether it needs supports, and the headline does not say so.
    omits_supports: bool,
}

impl<'a> Caption<'a> {
    fn of(entry: &'a GalleryEntry, palette: &Palette) -> Self {
        match &entry.outcome {
            None => Self {
                icon: icons::HOURGLASS,
                color: palette.weak,
                headline: "Checking…",
                reason: "",
                size: "",
                omits_supports: false,
            },
            Some(Err(error)) => Self {
                icon: icons::X_CIRCLE,
                color: palette.bad,
                headline: "Unreadable",
                reason: error,
                size: "",
                omits_supports: false,
            },
            Some(Ok(summary)) => Self {
                icon: icon_of(summary.judgement.verdict),
                color: palette.verdict(summary.judgement.verdict),
                headline: &summary.judgement.headline,
                reason: &summary.judgement.reason,
                size: &summary.size,
                omits_supports: wording::omits_supports(&summary.judgement),
            },
        }
    }
}

/// Returns the size of a card of this width, whose thumbnail keeps its proportions.
pub fn size_for(width: f32) -> Vec2 {
    let thumbnail_height = width * THUMBNAIL_SIZE[1] as f32 / THUMBNAIL_SIZE[0] as f32;
    vec2(width, thumbnail_height.round() + TEXT_HEIGHT)
}

/// Shows a card, and returns whether it was clicked.
pub fn show(ui: &mut Ui, entry: &GalleryEntry, size: Vec2, texture: Option<TextureId>) -> bool {
    let palette = Palette::of(ui);
    let caption = Caption::of(entry, palette);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| {
        let mut name = format!("{}: {}", entry.name, caption.headline);
        if caption.omits_supports {
            name += &format!(". {NEEDS_SUPPORTS}");
        }
        WidgetInfo::labeled(Role::Button, true, name)
    });
    let edge = if response.hovered() || response.has_focus() {
        palette.accent
    } else if verdict_of(entry) == Some(Verdict::Fail) {
        palette.line.lerp_to_gamma(caption.color, 0.6)
    } else {
        palette.line
    };
    paint_card(ui, rect, edge);
    paint_thumbnail(ui, rect, texture);
    paint_text(ui, rect, entry, &caption);
    if caption.omits_supports {
        paint_supports_tag(ui, rect);
    }
    response
        .on_hover_text(format!("{}\n{}", entry.name, caption.reason).trim_end())
        .on_hover_cursor(egui::CursorIcon::PointingHand)
        .clicked()
}

/// Paints the thumbnail, or a file icon while there is none.
fn paint_thumbnail(ui: &Ui, card: Rect, texture: Option<TextureId>) {
    let above_text = card.with_max_y(card.bottom() - TEXT_HEIGHT);
    let picture = above_text.scale_from_center(0.95);
    let painter = ui.painter();
    if let Some(texture) = texture {
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(texture, picture, whole, Color32::WHITE);
    } else {
        painter.text(
            picture.center(),
            Align2::CENTER_CENTER,
            icons::FILE,
            FontId::proportional(36.0),
            Palette::of(ui).line,
        );
    }
}

/// Paints a tag in the thumbnail's lower corner, since a long reason leaves the lines below no room.
fn paint_supports_tag(ui: &Ui, card: Rect) {
    let palette = Palette::of(ui);
    let painter = ui.painter();
    let text = painter.layout_no_wrap(NEEDS_SUPPORTS.into(), SMALL, palette.text);
    let corner = pos2(card.left() + TEXT_MARGIN, card.bottom() - TEXT_HEIGHT - 6.0);
    let tag = Align2::LEFT_BOTTOM.anchor_size(corner, text.size() + vec2(26.0, 6.0));
    painter.rect_filled(tag, 5.0, palette.raised);
    let swatch = tag.left_center() + vec2(10.0, -1.0);
    Glyph::of(Kind::Unsupported).paint(painter, swatch, 4.0, egui::Stroke::NONE);
    painter.galley(tag.min + vec2(20.0, 3.0), text, palette.text);
}

fn paint_text(ui: &Ui, card: Rect, entry: &GalleryEntry, caption: &Caption) {
    let palette = Palette::of(ui);
    let file_name = entry.name.rsplit(std::path::is_separator).next();
    let verdict = format!("{} {}", caption.icon, caption.headline);
    let verdict_color = if entry.is_pending {
        palette.weak
    } else {
        caption.color
    };
    let lines = [
        (
            file_name.unwrap_or(""),
            theme::bold(13.0),
            palette.text,
            0.0,
        ),
        (caption.size, SMALL, palette.weak, 19.0),
        (&verdict, theme::bold(12.0), verdict_color, 39.0),
        (caption.reason, SMALL, palette.text, 56.0),
    ];
    let width = card.width() - 2.0 * TEXT_MARGIN;
    for (text, font, color, top) in lines {
        let line = truncated_line(ui, text.to_owned(), font, color, width);
        let corner = pos2(card.left() + TEXT_MARGIN, card.bottom() - TEXT_HEIGHT + top);
        ui.painter().galley(corner, line, color);
    }
}
