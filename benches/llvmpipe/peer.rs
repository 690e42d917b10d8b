//! llvmpipe through EGL and OpenGL, loaded at run time. Every call into them is unsafe.
//!
//! SAFETY, for all of this file: one context is current on the one thread that uses it, for the life of the process,
//! and each slice that is handed over is as long as the call is told.

use std::error::Error;
use std::time::Instant;

use farside::glam::{DAffine3, DMat4, dvec4};
use farside::scene::{Mesh, Texture};
use farside::{Camera, Filter, Scene};
use glow::HasContext;
use khronos_egl as egl;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SURFACELESS: egl::Enum = 0x31dd;
/// Bytes in a vertex: position, texture coordinates and colour.
const STRIDE: i32 = 24;

const VERTEX: &str = "#version 330
    layout(location = 0) in vec3 position; layout(location = 1) in vec2 uv; layout(location = 2) in vec4 tint;
    uniform mat4 view; out vec2 place; out vec4 colour;
    void main() { gl_Position = view * vec4(position, 1); place = uv; colour = tint; }";
/// Without a texture, and with one.
const FRAGMENTS: [&str; 2] = [
    "#version 330\nin vec4 colour; out vec4 pixel;
     void main() { pixel = colour; }",
    "#version 330\nin vec2 place; in vec4 colour; uniform sampler2D image; out vec4 pixel;
     void main() { pixel = texture(image, place) * colour; }",
];

pub struct Peer {
    gl: glow::Context,
    programs: [glow::Program; 2],
    size: [i32; 2],
}

/// A scene's triangles, sorted by texture: once in their colours, and once coloured by their numbers.
pub struct Model<'a> {
    peer: &'a Peer,
    vertices: [glow::Buffer; 2],
    textures: Vec<Option<glow::Texture>>,
}

/// Some of a model's triangles, as one draw call for each texture.
pub struct Batches {
    indices: glow::Buffer,
    runs: Vec<(Option<glow::Texture>, i32)>,
}

impl Peer {
    pub fn new(size: [usize; 2]) -> Result<Self> {
        let size = size.map(|side| side as i32);
        unsafe {
            // On a machine with a GPU, Mesa would otherwise use it.
            std::env::set_var("LIBGL_ALWAYS_SOFTWARE", "1");
            let egl = Box::leak(Box::new(egl::DynamicInstance::<egl::EGL1_5>::load_required()?));
            let display = egl.get_platform_display(SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE])?;
            egl.initialize(display)?;
            egl.bind_api(egl::OPENGL_API)?;
            let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
            let config = egl.choose_first_config(display, &wanted)?.ok_or("no OpenGL configuration")?;
            egl.make_current(display, None, None, Some(egl.create_context(display, config, None, &[egl::NONE])?))?;
            let gl = glow::Context::from_loader_function(|name| {
                egl.get_proc_address(name).map_or(std::ptr::null(), |found| found as *const _)
            });

            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
            for (format, attachment) in
                [(glow::RGBA8, glow::COLOR_ATTACHMENT0), (glow::DEPTH_COMPONENT24, glow::DEPTH_ATTACHMENT)]
            {
                let plane = Some(gl.create_renderbuffer()?);
                gl.bind_renderbuffer(glow::RENDERBUFFER, plane);
                gl.renderbuffer_storage(glow::RENDERBUFFER, format, size[0], size[1]);
                gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, plane);
            }
            gl.viewport(0, 0, size[0], size[1]);
            [glow::DEPTH_TEST, glow::CULL_FACE].into_iter().for_each(|feature| gl.enable(feature));
            gl.depth_func(glow::LEQUAL);
            gl.bind_vertex_array(Some(gl.create_vertex_array()?));
            let programs = [gl.create_program()?, gl.create_program()?];
            for (program, fragment) in programs.into_iter().zip(FRAGMENTS) {
                for (kind, source) in [(glow::VERTEX_SHADER, VERTEX), (glow::FRAGMENT_SHADER, fragment)] {
                    let shader = gl.create_shader(kind)?;
                    gl.shader_source(shader, source);
                    gl.compile_shader(shader);
                    gl.attach_shader(program, shader);
                }
                gl.link_program(program);
                gl.get_program_link_status(program).then_some(()).ok_or_else(|| gl.get_program_info_log(program))?;
            }
            Ok(Self { gl, programs, size })
        }
    }

    pub fn name(&self) -> String {
        unsafe {
            format!("{}, {}", self.gl.get_parameter_string(glow::RENDERER), self.gl.get_parameter_string(glow::VERSION))
        }
    }

    /// The last frame as `0xAARRGGBB`, from the top.
    pub fn pixels(&self) -> Vec<u32> {
        let [width, height] = self.size;
        let mut bytes = vec![0; (4 * width * height) as usize];
        unsafe {
            self.gl.read_pixels(
                0,
                0,
                width,
                height,
                glow::BGRA,
                glow::UNSIGNED_BYTE,
                glow::PixelPackData::Slice(Some(&mut bytes)),
            )
        };
        bytes.as_chunks().0.chunks(width as usize).rev().flatten().map(|&pixel| u32::from_le_bytes(pixel)).collect()
    }

    pub fn load(&self, scene: &Scene, filter: Filter) -> Result<Model<'_>> {
        let mut mesh = Mesh::default();
        scene.sectors.iter().for_each(|sector| mesh.append(&sector.mesh, &DAffine3::IDENTITY));
        scene.placed().for_each(|(_, own, transform)| mesh.append(&own, &transform));
        let mut triangles: Vec<_> =
            mesh.triangulated().map(|(corners, material)| (corners, &scene.materials[material])).collect();
        triangles.sort_by_key(|(_, material)| material.texture);
        let mut bytes = [Vec::new(), Vec::new()];
        for (number, (corners, material)) in (1_u32..).zip(&triangles) {
            for corner in corners {
                for (bytes, colour) in bytes.iter_mut().zip([Texture::texel(corner.colour * material.colour), number]) {
                    bytes.extend(
                        corner
                            .position
                            .as_vec3()
                            .to_array()
                            .into_iter()
                            .chain(corner.uv.to_array())
                            .flat_map(f32::to_ne_bytes),
                    );
                    bytes.extend(colour.to_le_bytes());
                }
            }
        }
        let textures =
            scene.textures.iter().map(|texture| self.texture(texture, filter)).collect::<Result<Vec<_>>>()?;
        let vertices = [self.buffer(glow::ARRAY_BUFFER, &bytes[0])?, self.buffer(glow::ARRAY_BUFFER, &bytes[1])?];
        Ok(Model {
            peer: self,
            vertices,
            textures: triangles.iter().map(|(_, material)| Some(textures[material.texture?.index()])).collect(),
        })
    }

    fn buffer(&self, target: u32, bytes: &[u8]) -> Result<glow::Buffer> {
        unsafe {
            let buffer = self.gl.create_buffer()?;
            self.gl.bind_buffer(target, Some(buffer));
            self.gl.buffer_data_u8_slice(target, bytes, glow::STATIC_DRAW);
            Ok(buffer)
        }
    }

    fn texture(&self, texture: &Texture, filter: Filter) -> Result<glow::Texture> {
        let (gl, rgba): (_, Vec<u8>) =
            (&self.gl, texture.texels.iter().flat_map(|texel| texel.rotate_left(8).to_be_bytes()).collect());
        let filters = [[glow::NEAREST_MIPMAP_NEAREST, glow::NEAREST], [glow::LINEAR_MIPMAP_NEAREST, glow::LINEAR]]
            [filter as usize];
        let (width, height, texels) =
            (texture.width as i32, texture.height as i32, glow::PixelUnpackData::Slice(Some(&rgba)));
        unsafe {
            let name = gl.create_texture()?;
            gl.bind_texture(glow::TEXTURE_2D, Some(name));
            gl.tex_image_2d(
                glow::TEXTURE_2D,
                0,
                glow::RGBA8 as i32,
                width,
                height,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                texels,
            );
            gl.generate_mipmap(glow::TEXTURE_2D);
            for (parameter, filter) in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER].into_iter().zip(filters) {
                gl.tex_parameter_i32(glow::TEXTURE_2D, parameter, filter as i32);
            }
            Ok(name)
        }
    }
}

impl Model<'_> {
    pub fn everything(&self) -> Result<Batches> {
        self.batches(&(0..self.textures.len()).collect::<Vec<_>>())
    }

    /// Just the triangles that own a pixel.
    pub fn visible(&self, camera: &Camera) -> Result<Batches> {
        let all = Batches { runs: vec![(None, 3 * self.textures.len() as i32)], ..self.everything()? };
        self.draw_from(self.vertices[1], camera, &all);
        unsafe { self.peer.gl.delete_buffer(all.indices) };
        let mut owns = vec![false; self.textures.len() + 1];
        self.peer.pixels().into_iter().for_each(|number| owns[number as usize] = true);
        self.batches(&(0..self.textures.len()).filter(|triangle| owns[triangle + 1]).collect::<Vec<_>>())
    }

    fn batches(&self, triangles: &[usize]) -> Result<Batches> {
        let indices: Vec<u8> = triangles
            .iter()
            .flat_map(|&triangle| 3 * triangle as u32..3 * triangle as u32 + 3)
            .flat_map(u32::to_ne_bytes)
            .collect();
        let runs = triangles
            .chunk_by(|&a, &b| self.textures[a] == self.textures[b])
            .map(|run| (self.textures[run[0]], 3 * run.len() as i32));
        Ok(Batches { indices: self.peer.buffer(glow::ELEMENT_ARRAY_BUFFER, &indices)?, runs: runs.collect() })
    }

    /// Returns the milliseconds from clearing to the finished frame.
    pub fn draw(&self, camera: &Camera, batches: &Batches) -> f64 {
        self.draw_from(self.vertices[0], camera, batches)
    }

    fn draw_from(&self, vertices: glow::Buffer, camera: &Camera, batches: &Batches) -> f64 {
        let Peer { gl, programs, size: [width, height] } = self.peer;
        // No far plane, and the near one at a centimetre.
        let (zoom, aspect) = (2.0 * camera.focal_length(1), f64::from(*width) / f64::from(*height));
        let lens = DMat4::from_cols(
            dvec4(zoom, 0.0, 0.0, 0.0),
            dvec4(0.0, zoom * aspect, 0.0, 0.0),
            dvec4(0.0, 0.0, -1.0, -1.0),
            dvec4(0.0, 0.0, -0.02, 0.0),
        );
        let view = (lens * camera.pose.to_affine().inverse()).as_mat4().to_cols_array();
        unsafe {
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(vertices));
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(batches.indices));
            for (index, size, kind, offset) in
                [(0, 3, glow::FLOAT, 0), (1, 2, glow::FLOAT, 12), (2, glow::BGRA as i32, glow::UNSIGNED_BYTE, 20)]
            {
                gl.enable_vertex_attrib_array(index);
                gl.vertex_attrib_pointer_f32(index, size, kind, kind != glow::FLOAT, STRIDE, offset);
            }
            for &program in programs {
                gl.use_program(Some(program));
                gl.uniform_matrix_4_f32_slice(gl.get_uniform_location(program, "view").as_ref(), false, &view);
            }
            let (start, mut offset) = (Instant::now(), 0);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            for &(texture, count) in &batches.runs {
                gl.use_program(Some(programs[usize::from(texture.is_some())]));
                gl.bind_texture(glow::TEXTURE_2D, texture);
                gl.draw_elements(glow::TRIANGLES, count, glow::UNSIGNED_INT, offset);
                offset += 4 * count;
            }
            gl.finish();
            start.elapsed().as_secs_f64() * 1e3
        }
    }
}
