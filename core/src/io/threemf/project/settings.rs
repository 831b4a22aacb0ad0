//! The changes to the parts that list a project's objects, volumes and plates. No setting is touched: only the
//! triangle numbers of edited volumes, and the entries for what has gone.

use super::Entries;
use super::changes::Changes;
use super::model_parts::RemovedComponent;
use super::sliced::StaleJobs;
use crate::base::Result;
use crate::io::package::Package;
use crate::io::threemf::ResourceKey;
use crate::io::threemf::slicer::OBJECT_LISTS;
use crate::io::xml::Element;
use crate::io::xml_rewrite::Change;
use std::collections::BTreeSet;

/// Adds the lists that change to `entries`.
pub(super) fn rewrite(
    package: &Package,
    changes: &Changes,
    removed: &BTreeSet<RemovedComponent>,
    stale: &StaleJobs,
    entries: &mut Entries,
) -> Result<()> {
    for index in OBJECT_LISTS.iter().filter_map(|name| package.find(name)) {
        let decide = |ancestors: &[Element], element: &Element| match (ancestors, element.name()) {
            ([], _) | ([_], "object" | "plate") => Change::Enter,
            ([_, object], "volume") => volume(changes, object, element),
            ([_, object], "part") if is_removed(removed, object, element) => Change::Remove,
            ([_, plate], "metadata")
                if plate.name() == "plate" && stale.is_named_by(package, element.get("value")) =>
            {
                Change::Remove
            }
            _ => Change::Keep,
        };
        if let Some(bytes) = package.rewrite_if_changed(index, decide)? {
            entries.insert(index, bytes);
        }
    }
    Ok(())
}

/// Renumbers a listed volume, or removes it if it has gone. PrusaSlicer lists a volume as the first and the last of its
/// triangles in its object's mesh.
fn volume(changes: &Changes, object: &Element, listed: &Element) -> Change {
    let key = object.parse("id").map(|id| ResourceKey {
        part: changes.source.root_part,
        id,
    });
    let Some(volumes) = key.and_then(|key| changes.edited_meshes.get(&key)) else {
        return Change::Keep;
    };
    let Some(volume) = volumes
        .iter()
        .find(|volume| Some(volume.old_start) == listed.parse("firstid"))
    else {
        return Change::Remove;
    };
    let (first, last) = (volume.triangles.start, volume.triangles.end - 1);
    if (listed.parse("firstid"), listed.parse("lastid")) == (Some(first), Some(last)) {
        return Change::Keep;
    }
    Change::set(vec![
        ("firstid", first.to_string()),
        ("lastid", last.to_string()),
    ])
}

fn is_removed(removed: &BTreeSet<RemovedComponent>, object: &Element, part: &Element) -> bool {
    let (Some(object), Some(component)) = (object.parse("id"), part.parse("id")) else {
        return false;
    };
    removed.contains(&RemovedComponent { object, component })
}
