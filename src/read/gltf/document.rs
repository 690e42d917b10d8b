//! The JSON of a glTF file, as far as it is used. Whatever the specification lets a file leave out is optional here.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::{Error, Result, bail};
use crate::limits;
use crate::read::binary::Cursor;

/// Declares objects whose keys are in camel case, and may all be missing.
macro_rules! objects {
    ($($name:ident { $($(#[$about:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Deserialize, Default)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$about])* pub $field: $kind),* }
    )*};
}

/// Accessors by the name of an attribute.
pub type Attributes = BTreeMap<String, usize>;

objects! {
    Document {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Roots>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        cameras: Vec<Camera>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        extensions: DocumentExtensions,
    }
    Asset { version: String }
    DocumentExtensions { #[serde(rename = "KHR_lights_punctual")] lights: Lights }
    Lights { lights: Vec<Light> }
    Light {
        #[serde(rename = "type")] kind: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f64>,
        spot: Spot,
    }
    Spot { inner_cone_angle: f64, outer_cone_angle: Option<f64> }
    Roots { nodes: Vec<usize> }

    Node {
        name: Option<String>,
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        matrix: Option<Box<[f64; 16]>>,
        translation: [f64; 3],
        rotation: [f64; 4],
        scale: Option<[f64; 3]>,
        weights: Option<Vec<f64>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] light: Option<LightIndex>,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instances: Option<Instances>,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    LightIndex { light: usize }
    Instances { attributes: Attributes }
    Visibility { visible: Option<bool> }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Camera { name: Option<String>, perspective: Option<Perspective>, orthographic: Option<Orthographic> }
    Perspective { yfov: f64 }
    Orthographic { ymag: f64 }

    Mesh { primitives: Vec<Primitive>, weights: Vec<f64> }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Draco { buffer_view: usize, attributes: Attributes }

    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Curve> }
    Channel { sampler: usize, target: Target }
    Target { node: Option<usize>, path: String }
    Curve { input: usize, output: usize, interpolation: String }

    Material {
        name: String,
        pbr_metallic_roughness: MetalRough,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetalRough {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<Nothing>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<Box<SpecularGlossiness>>,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_sheen")] sheen: Sheen,
        #[serde(rename = "KHR_materials_ior")] refraction: Refraction,
        #[serde(rename = "KHR_materials_specular")] specular: Specular,
    }
    Nothing {}
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    Emission { emissive_strength: Option<f32> }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureInfo> }
    Sheen { sheen_color_factor: [f32; 3], sheen_color_texture: Option<Nothing> }
    Refraction { ior: Option<f32> }
    Specular {
        specular_factor: Option<f32>,
        specular_color_factor: Option<[f32; 3]>,
        specular_texture: Option<TextureInfo>,
        specular_color_texture: Option<TextureInfo>,
    }
    TextureInfo { index: usize, tex_coord: usize, scale: Option<f32>, strength: Option<f32>, extensions: InfoExtensions }
    InfoExtensions { #[serde(rename = "KHR_texture_transform")] transform: UvTransform }
    UvTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<usize> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions }
    TextureExtensions { #[serde(rename = "EXT_texture_webp")] webp: OtherSource }
    OtherSource { source: Option<usize> }
    Sampler { mag_filter: Option<u32>, wrap_s: u32, wrap_t: u32 }
    Image { name: Option<String>, uri: Option<String>, buffer_view: Option<usize> }

    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize>, extensions: ViewExtensions }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Option<Box<Meshopt>>,
    }
    Meshopt { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, count: usize, mode: String, filter: String }
    Buffer { uri: Option<String> }
}

/// The item that an index in the file names.
pub fn get<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| Error::new(format!("there is no {what} {index}")))
}

impl Document {
    /// Also returns the binary chunk of a GLB file.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Option<&[u8]>)> {
        let (text, blob) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
        // The parsed document is far larger than its text. Embedded data has neither of these signs.
        let count = |sign: u8| memchr::memchr_iter(sign, text).count();
        limits::check(count(b'{'), limits::JSON_OBJECTS, "JSON objects")?;
        limits::check(count(b','), 8 * limits::JSON_OBJECTS, "JSON values")?;
        let text = crate::files::decode(text);
        let text = &without_zero_fractions(text.trim_end_matches('\0'));

        // The first version has objects where the second has lists, which would only confuse.
        let document: Self = serde_json::from_slice(text).or_else(|error| {
            let first = serde_json::from_slice(text).ok().filter(|Versioned { asset }| asset.version.starts_with('1'));
            let line = error.line();
            first
                .map(|Versioned { asset }| Self { asset, ..Self::default() })
                .ok_or_else(|| Error::caused_by(error).at_line(line))
        })?;
        if !document.asset.version.is_empty() && !document.asset.version.starts_with('2') {
            bail!(Unsupported: "this is glTF version {}, and only version 2 can be read", document.asset.version);
        }
        Ok((document, blob))
    }
}

objects! { Versioned { asset: Asset } }

/// The JSON and the binary chunk of a GLB file.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let mut cursor = Cursor::new(bytes, 4);
    let (version, _length) = (cursor.size()?, cursor.take(4)?);
    if version != 2 {
        return Err(cursor.fault(8, format!("this is glTF version {version}, and only version 2 can be read")));
    }
    let text = chunk(&mut cursor)?.1;
    // A chunk of any other kind is to be ignored.
    let second = if cursor.left() >= 8 { Some(chunk(&mut cursor)?) } else { None };
    Ok((text, second.filter(|&(kind, _)| kind == b"BIN\0").map(|(_, blob)| blob)))
}

/// Its kind, and its bytes.
fn chunk<'a>(cursor: &mut Cursor<'a>) -> Result<(&'a [u8], &'a [u8])> {
    let length = cursor.i32()?.cast_unsigned() as usize;
    Ok((cursor.take(4)?, cursor.take(length)?))
}

/// glTF lets an integer be written as `4.0`. Spaces take the fraction's place, so that errors keep theirs.
fn without_zero_fractions(json: &str) -> Vec<u8> {
    let (mut bytes, mut at, mut in_string) = (json.as_bytes().to_vec(), 0, false);
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'.', rest)) {
        at += found + 1;
        match bytes[at - 1] {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            _ if in_string => {}
            _ => {
                let end = at + bytes[at..].iter().take_while(|&&digit| digit == b'0').count();
                if end > at && !matches!(bytes.get(end), Some(b'1'..=b'9' | b'e' | b'E')) {
                    bytes[at - 1..end].fill(b' ');
                }
            }
        }
    }
    bytes
}
