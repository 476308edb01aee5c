//! An engine for Gesso. `pkg-config --variable=docdir gesso` has the tutorial, and the headers are the reference.

/// The Makefile has bindgen write these from the installed headers.
#[allow(warnings)]
mod gesso {
    include!("bindings.rs");
}

use gesso::*;
use std::os::raw::{c_char, c_void};
use std::{mem, panic, ptr};

/// A text as C has it.
macro_rules! c {
    ($text:expr) => {
        concat!($text, "\0").as_ptr().cast::<c_char>()
    };
}

/// The index of the shader in `describe`.
const SURFACE: u32 = 0;

/// All state goes here, since several instances may run at once.
struct Engine {
    drw: &'static gesso_drw,
}

impl Engine {
    /// Draws the background, and then all objects with the shader SURFACE.
    unsafe fn draw(&mut self, frame: *mut gesso_frame) {
        self.drw.draw_background.unwrap()(frame, GESSO_BACKGROUND_WORLD);
        let batches = self.drw.create_param_batches.unwrap()(frame, SURFACE, ptr::null());
        self.drw.draw_batch_list.unwrap()(frame, batches, 0, ptr::null());
    }
}

/// Returns null, or the reason why the engine can't start.
unsafe extern "C" fn create(instance: *mut c_void, host: *const gesso_host, _user: *mut c_void) -> *const c_char {
    let table = (*host).table.unwrap()(host, GESSO_DRW.as_ptr().cast(), GESSO_DRW_VERSION);
    match table.cast::<gesso_drw>().as_ref() {
        Some(drw) => instance.cast::<Engine>().write(Engine { drw }),
        None => return c!("the host has no DRW table of this version"),
    }
    ptr::null()
}

unsafe extern "C" fn destroy(instance: *mut c_void) {
    instance.cast::<Engine>().drop_in_place();
}

/// No panic may reach the host, which is written in C.
unsafe extern "C" fn view_realtime(instance: *mut c_void, frame: *mut gesso_frame) {
    let engine = &mut *instance.cast::<Engine>();
    if panic::catch_unwind(panic::AssertUnwindSafe(|| engine.draw(frame))).is_err() {
        engine.drw.fail.unwrap()(frame, c!("it panicked"));
    }
}

/// The descriptor, and all that it points to. Each list ends with an element of zeros.
#[derive(Default)]
struct Declarations {
    engine: gesso_engine,
    params: [gesso_param; 2],
    shaders: [gesso_shader_desc; 2],
    surface_source: gesso_source,
    surface_inputs: [gesso_variable; 2],
}

unsafe extern "C" fn release(user: *mut c_void) {
    drop(Box::from_raw(user.cast::<Declarations>()));
}

fn describe(all: &mut Declarations) {
    // What a profile may set under `engines`. A shader's input of the same name gets the value.
    all.params[0] = gesso_param {
        name: c!("tint"),
        type_: GESSO_COLOR,
        initial: c!("[1, 1, 1]"),
        scopes: GESSO_SCOPE_ANY,
        help: c!("Multiplies the material's colour."),
        ..Default::default()
    };
    all.surface_source = gesso_source { file: c!("surface.glsl"), text: c!(include_str!("surface.glsl")) };
    all.surface_inputs[0] = gesso_variable { name: c!("tint"), type_: GESSO_COLOR, ..Default::default() };
    all.shaders[SURFACE as usize] = gesso_shader_desc {
        name: c!("surface"),
        kind: GESSO_SHADER_SURFACE,
        fragment: &all.surface_source,
        inputs: all.surface_inputs.as_ptr(),
        ..Default::default()
    };
    all.engine = gesso_engine {
        abi_version: GESSO_ABI_VERSION,
        name: c!("@NAME@"),
        params: all.params.as_ptr(),
        shaders: all.shaders.as_ptr(),
        instance_size: mem::size_of::<Engine>(),
        create: Some(create),
        destroy: Some(destroy),
        view_realtime: Some(view_realtime),
        release: Some(release),
        ..Default::default()
    };
}

/// The only function that the library exports. Gesso calls it when it loads the engine.
#[no_mangle]
pub unsafe extern "C" fn gesso_engine_entry(_: *const gesso_host, _: *const gesso_manifest) -> *const gesso_engine {
    let all = Box::into_raw(Box::<Declarations>::default());
    describe(&mut *all);
    (*all).engine.user = all.cast();
    &(*all).engine
}
