//! The tree of a glTF file's nodes, and where each stands.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::buffers::Buffers;
use super::document::{Attributes, Document, Node, get};
use crate::error::{Result, bail};
use crate::limits;
use crate::scene::Transform;

/// A node's place in the tree.
#[derive(Clone, Copy)]
pub struct Visit {
    pub node: usize,
    /// An index into the list of visits.
    pub parent: Option<usize>,
    /// A node outside the scene is there only because it carries a joint.
    pub is_shown: bool,
}

/// The nodes of the file's scene and of its skins, parents first.
pub fn visits(document: &Document) -> Result<Vec<Visit>> {
    let mut has_parent = vec![false; document.nodes.len()];
    for &child in document.nodes.iter().flat_map(|node| &node.children) {
        get(&document.nodes, child, "node")?;
        if std::mem::replace(&mut has_parent[child], true) {
            bail!("node {child} has two parents, or is its own ancestor");
        }
    }
    let parentless: Vec<usize> = (0..has_parent.len()).filter(|&node| !has_parent[node]).collect();
    // A file may well start with an empty scene.
    let chosen = document.scene.map(|scene| get(&document.scenes, scene, "scene")).transpose()?;
    let shown = chosen.into_iter().chain(&document.scenes).map(|scene| &scene.nodes).find(|roots| !roots.is_empty());
    let shown = shown.unwrap_or(&parentless).iter().map(|&node| Visit { node, parent: None, is_shown: true });
    let others = parentless.iter().filter(|_| !document.skins.is_empty()).map(|&node| Visit {
        node,
        parent: None,
        is_shown: false,
    });

    let mut waiting: Vec<Visit> = shown.chain(others).rev().collect();
    let (mut visits, mut is_visited) = (Vec::new(), vec![false; document.nodes.len()]);
    while let Some(visit) = waiting.pop() {
        let node = get(&document.nodes, visit.node, "node")?;
        if std::mem::replace(&mut is_visited[visit.node], true) {
            if visit.parent.is_some() && visit.is_shown {
                bail!("node {} has two parents, or is its own ancestor", visit.node);
            }
            continue;
        }
        let is_shown = visit.is_shown && node.extensions.visibility.visible != Some(false);
        waiting.extend(node.children.iter().rev().map(|&node| Visit { node, parent: Some(visits.len()), is_shown }));
        visits.push(Visit { is_shown, ..visit });
    }
    Ok(visits)
}

fn rotation(numbers: [f64; 4]) -> DQuat {
    DVec4::from(numbers).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

pub fn transform(node: &Node) -> Transform {
    let Some(matrix) = &node.matrix else {
        let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
        return Transform { position: node.translation.into(), rotation: rotation(node.rotation), scale };
    };
    let matrix = DAffine3::from_mat4(DMat4::from_cols_array(matrix));
    if !matrix.matrix3.determinant().is_normal() {
        return Transform { scale: DVec3::ZERO, ..Transform::at(matrix.translation) };
    }
    let (scale, turn, position) = matrix.to_scale_rotation_translation();
    Transform { position, rotation: rotation(turn.to_array()), scale }
}

/// Where a node's instances stand, relative to it.
pub fn instances(attributes: &Attributes, buffers: &Buffers) -> Result<Vec<Transform>> {
    let mut count = 0;
    for &accessor in attributes.values() {
        count = get(&buffers.document.accessors, accessor, "accessor")?.count.max(count);
    }
    limits::check(count, limits::OBJECTS, "objects")?;
    let mut instances = vec![Transform::default(); count];
    for (name, &accessor) in attributes {
        for (instance, numbers) in instances.iter_mut().zip(buffers.read(accessor, |numbers: [f64; 4]| numbers)?) {
            match name.as_str() {
                "TRANSLATION" => instance.position = DVec3::from_slice(&numbers),
                "ROTATION" => instance.rotation = rotation(numbers),
                "SCALE" => instance.scale = DVec3::from_slice(&numbers),
                _ => {}
            }
        }
    }
    Ok(instances)
}
