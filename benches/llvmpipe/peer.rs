//! llvmpipe through EGL and OpenGL, loaded at run time. Every call into them is unsafe.
//!
//! SAFETY, for all of this file: one context is current on the one thread that uses it, for the life of the process,
//! and each slice that is handed over is as long as the call is told.

use std::time::Instant;

use farside::glam::{DAffine3, DMat4, dvec4};
use farside::scene::{Alpha, Material, Mesh, Texture};
use farside::{Camera, Scene};
use glow::HasContext;
use khronos_egl as egl;

use crate::Result;

const SURFACELESS: egl::Enum = 0x31dd;
/// Bytes in a vertex: position, texture coordinates and colour.
const STRIDE: i32 = 24;

const VERTEX: &str = "#version 330
    layout(location = 0) in vec3 position; layout(location = 1) in vec2 uv; layout(location = 2) in vec4 tint;
    uniform mat4 view; out vec2 place; out vec4 colour;
    void main() { gl_Position = view * vec4(position, 1); place = uv; colour = tint; }";
/// Each of the four programs gets only the lines that it needs, since a `discard` costs llvmpipe its early depth test.
const FRAGMENT: &str = "
    in vec2 place; in vec4 colour; out vec4 pixel;
    uniform sampler2D image; uniform float threshold; uniform bool is_numbered;
    void main() {
        pixel = colour;
        if (TEXTURED) pixel *= texture(image, place);
    #if CUTOUT
        if (pixel.a < threshold) discard;
        if (is_numbered) pixel = colour;
    #endif
    }";

#[derive(Clone, Copy, PartialEq)]
pub enum Quality {
    /// One sample, and the nearest texel of the nearest mip level.
    Plain,
    /// Four samples, and trilinear filtering.
    Smooth,
}

pub struct Peer {
    gl: glow::Context,
    /// Without a texture and with one; each solid, and with holes.
    programs: [[glow::Program; 2]; 2],
    /// For each quality.
    frames: [glow::Framebuffer; 2],
    size: [i32; 2],
}

/// What a draw call has in common.
#[derive(Clone, Copy, PartialEq)]
struct State {
    texture: Option<glow::Texture>,
    alpha: Alpha,
    two_sided: bool,
}

/// A scene's triangles, sorted by state with the glass last: once in their colours, and once coloured by their numbers.
pub struct Model<'a> {
    peer: &'a Peer,
    vertices: [glow::Buffer; 2],
    states: Vec<State>,
    textures: Vec<glow::Texture>,
}

/// Some of a model's triangles, as one draw call for each state.
pub struct Batches {
    indices: glow::Buffer,
    runs: Vec<(State, i32)>,
}

fn is_glass(alpha: Alpha) -> bool {
    matches!(alpha, Alpha::Blend | Alpha::Add)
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

            gl.viewport(0, 0, size[0], size[1]);
            gl.enable(glow::DEPTH_TEST);
            gl.depth_func(glow::LEQUAL);
            gl.bind_vertex_array(Some(gl.create_vertex_array()?));
            let frames = [Self::frame(&gl, size, 0)?, Self::frame(&gl, size, 4)?];
            let pair = |textured| Ok::<_, String>([Self::program(&gl, textured, 0)?, Self::program(&gl, textured, 1)?]);
            Ok(Self { programs: [pair(false)?, pair(true)?], gl, frames, size })
        }
    }

    fn frame(gl: &glow::Context, [width, height]: [i32; 2], samples: i32) -> Result<glow::Framebuffer> {
        unsafe {
            let frame = gl.create_framebuffer()?;
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(frame));
            for (format, attachment) in
                [(glow::RGBA8, glow::COLOR_ATTACHMENT0), (glow::DEPTH_COMPONENT24, glow::DEPTH_ATTACHMENT)]
            {
                let plane = Some(gl.create_renderbuffer()?);
                gl.bind_renderbuffer(glow::RENDERBUFFER, plane);
                gl.renderbuffer_storage_multisample(glow::RENDERBUFFER, samples, format, width, height);
                gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, plane);
            }
            Ok(frame)
        }
    }

    fn program(gl: &glow::Context, textured: bool, cutout: u8) -> std::result::Result<glow::Program, String> {
        let fragment = format!("#version 330\n#define TEXTURED {textured}\n#define CUTOUT {cutout}{FRAGMENT}");
        unsafe {
            let program = gl.create_program()?;
            for (kind, source) in [(glow::VERTEX_SHADER, VERTEX), (glow::FRAGMENT_SHADER, &fragment)] {
                let shader = gl.create_shader(kind)?;
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            gl.get_program_link_status(program).then_some(program).ok_or_else(|| gl.get_program_info_log(program))
        }
    }

    pub fn name(&self) -> String {
        unsafe {
            format!("{}, {}", self.gl.get_parameter_string(glow::RENDERER), self.gl.get_parameter_string(glow::VERSION))
        }
    }

    pub fn load(&self, scene: &Scene) -> Result<Model<'_>> {
        let mut mesh = Mesh::default();
        scene.sectors.iter().for_each(|sector| mesh.append(&sector.mesh, &DAffine3::IDENTITY));
        scene.placed().for_each(|(_, own, transform)| mesh.append(&own, &transform));
        let mut triangles: Vec<_> =
            mesh.triangulated().map(|(corners, material)| (corners, &scene.materials[material])).collect();
        triangles.sort_by_key(|(_, own)| (is_glass(own.alpha), own.alpha != Alpha::Opaque, own.texture, own.two_sided));
        let mut bytes = [Vec::new(), Vec::new()];
        for (number, (corners, material)) in (1_u32..).zip(&triangles) {
            for corner in corners {
                let opacity = (255.0 * material.opacity) as u32;
                let colour = Texture::texel(corner.colour * material.colour) & 0xff_ffff | opacity << 24;
                for (bytes, colour) in bytes.iter_mut().zip([colour, number | 0xff00_0000]) {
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
        let textures = scene.textures.iter().map(|texture| self.texture(texture)).collect::<Result<Vec<_>>>()?;
        let vertices = [self.buffer(glow::ARRAY_BUFFER, &bytes[0])?, self.buffer(glow::ARRAY_BUFFER, &bytes[1])?];
        let state = |&Material { texture, alpha, two_sided, .. }: &Material| State {
            texture: texture.map(|texture| textures[texture.index()]),
            alpha,
            two_sided,
        };
        let states = triangles.iter().map(|(_, material)| state(material)).collect();
        Ok(Model { peer: self, vertices, states, textures })
    }

    fn set(&self, State { texture, alpha, two_sided }: State) {
        let (gl, threshold) = (&self.gl, if let Alpha::Cutout(threshold) = alpha { Some(threshold) } else { None });
        let program = self.programs[usize::from(texture.is_some())][usize::from(threshold.is_some())];
        unsafe {
            gl.use_program(Some(program));
            gl.bind_texture(glow::TEXTURE_2D, texture);
            if let Some(value) = threshold {
                gl.uniform_1_f32(gl.get_uniform_location(program, "threshold").as_ref(), value);
            }
            for (feature, is_on) in [(glow::CULL_FACE, !two_sided), (glow::BLEND, is_glass(alpha))] {
                if is_on { gl.enable(feature) } else { gl.disable(feature) }
            }
            gl.depth_mask(!is_glass(alpha));
            gl.blend_func(glow::SRC_ALPHA, if alpha == Alpha::Add { glow::ONE } else { glow::ONE_MINUS_SRC_ALPHA });
        }
    }

    fn buffer(&self, target: u32, bytes: &[u8]) -> Result<glow::Buffer> {
        unsafe {
            let buffer = self.gl.create_buffer()?;
            self.gl.bind_buffer(target, Some(buffer));
            self.gl.buffer_data_u8_slice(target, bytes, glow::STATIC_DRAW);
            Ok(buffer)
        }
    }

    fn texture(&self, texture: &Texture) -> Result<glow::Texture> {
        let (gl, rgba): (_, Vec<u8>) =
            (&self.gl, texture.texels.iter().flat_map(|texel| texel.rotate_left(8).to_be_bytes()).collect());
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
            Ok(name)
        }
    }
}

impl Model<'_> {
    /// The last frame as `0xAARRGGBB`, from the top.
    pub fn pixels(&self) -> Vec<u32> {
        let [width, height] = self.peer.size;
        let mut bytes = vec![0; (4 * width * height) as usize];
        unsafe {
            self.peer.gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.peer.frames[0]));
            self.peer.gl.read_pixels(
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

    pub fn set_quality(&self, quality: Quality) {
        let (gl, [shrunk, enlarged]) = match quality {
            Quality::Plain => (&self.peer.gl, [glow::NEAREST_MIPMAP_NEAREST, glow::NEAREST]),
            Quality::Smooth => (&self.peer.gl, [glow::LINEAR_MIPMAP_LINEAR, glow::LINEAR]),
        };
        for &texture in &self.textures {
            unsafe {
                gl.bind_texture(glow::TEXTURE_2D, Some(texture));
                gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, shrunk as i32);
                gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MAG_FILTER, enlarged as i32);
            }
        }
    }

    pub fn everything(&self) -> Result<Batches> {
        self.batches(&(0..self.states.len()).collect::<Vec<_>>())
    }

    /// Just the triangles that own a pixel, and the glass.
    pub fn visible(&self, camera: &Camera) -> Result<Batches> {
        let mut solid = self.everything()?;
        solid.runs.retain(|(state, _)| !is_glass(state.alpha));
        solid.runs.iter_mut().for_each(|(state, _)| _ = state.texture.take_if(|_| state.alpha == Alpha::Opaque));
        self.draw_from(true, camera, &solid, Quality::Plain);
        unsafe { self.peer.gl.delete_buffer(solid.indices) };
        let mut owns = vec![false; self.states.len() + 1];
        self.pixels().into_iter().for_each(|number| owns[number as usize & 0xff_ffff] = true);
        let shows = |&triangle: &usize| owns[triangle + 1] || is_glass(self.states[triangle].alpha);
        self.batches(&(0..self.states.len()).filter(shows).collect::<Vec<_>>())
    }

    fn batches(&self, triangles: &[usize]) -> Result<Batches> {
        let indices: Vec<u8> = triangles
            .iter()
            .flat_map(|&triangle| 3 * triangle as u32..3 * triangle as u32 + 3)
            .flat_map(u32::to_ne_bytes)
            .collect();
        let runs = triangles
            .chunk_by(|&a, &b| self.states[a] == self.states[b])
            .map(|run| (self.states[run[0]], 3 * run.len() as i32));
        Ok(Batches { indices: self.peer.buffer(glow::ELEMENT_ARRAY_BUFFER, &indices)?, runs: runs.collect() })
    }

    /// Returns the milliseconds from clearing to the finished frame.
    pub fn draw(&self, camera: &Camera, batches: &Batches, quality: Quality) -> f64 {
        self.draw_from(false, camera, batches, quality)
    }

    fn draw_from(&self, is_numbered: bool, camera: &Camera, batches: &Batches, quality: Quality) -> f64 {
        let &Peer { ref gl, programs, frames, size: [width, height] } = self.peer;
        // No far plane, and the near one at a centimetre.
        let (zoom, aspect) = (2.0 * camera.focal_length(1), f64::from(width) / f64::from(height));
        let lens = DMat4::from_cols(
            dvec4(zoom, 0.0, 0.0, 0.0),
            dvec4(0.0, zoom * aspect, 0.0, 0.0),
            dvec4(0.0, 0.0, -1.0, -1.0),
            dvec4(0.0, 0.0, -0.02, 0.0),
        );
        let view = (lens * camera.pose.to_affine().inverse()).as_mat4().to_cols_array();
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(frames[quality as usize]));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.vertices[usize::from(is_numbered)]));
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(batches.indices));
            for (index, size, kind, offset) in
                [(0, 3, glow::FLOAT, 0), (1, 2, glow::FLOAT, 12), (2, glow::BGRA as i32, glow::UNSIGNED_BYTE, 20)]
            {
                gl.enable_vertex_attrib_array(index);
                gl.vertex_attrib_pointer_f32(index, size, kind, kind != glow::FLOAT, STRIDE, offset);
            }
            for program in programs.into_iter().flatten() {
                gl.use_program(Some(program));
                gl.uniform_matrix_4_f32_slice(gl.get_uniform_location(program, "view").as_ref(), false, &view);
                gl.uniform_1_i32(gl.get_uniform_location(program, "is_numbered").as_ref(), is_numbered.into());
            }
            let (start, mut offset) = (Instant::now(), 0);
            gl.depth_mask(true);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            for &(state, count) in &batches.runs {
                self.peer.set(state);
                gl.draw_elements(glow::TRIANGLES, count, glow::UNSIGNED_INT, offset);
                offset += 4 * count;
            }
            if quality == Quality::Smooth {
                gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(frames[0]));
                gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, glow::COLOR_BUFFER_BIT, glow::NEAREST);
            }
            gl.finish();
            start.elapsed().as_secs_f64() * 1e3
        }
    }
}
