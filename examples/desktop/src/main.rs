//! A reaction-diffusion simulation to paint in. The chemistry and the lighting are array operations
//! on eframe's own device, and no pixel comes back to the CPU.
//!
//! `cargo run --release` in this folder. With `-- --log` it also prints each new status line.

mod picture;
mod simulation;
mod timings;

use std::sync::Arc;

use eframe::egui::{self, Event, Key, PointerButton, Pos2, Rect, Ui};
use eframe::egui_wgpu::{RenderState, WgpuSetupCreateNew};
use eframe::wgpu;
use wgarray::{Device, Result};

use picture::Picture;
use simulation::{PRESETS, Simulation};
use timings::Timings;

const WINDOW: [f32; 2] = [960.0, 600.0];
/// The side of a cell of the simulation, in egui's points.
const CELL: f32 = 2.0;
const MOST_STEPS: u32 = 256;
const PRESET_KEYS: [Key; 5] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5];
const HELP: &str = "The left button paints and the right one erases. \
    Keys: 1-5 presets, Up and Down speed, Space pause, R reset, C clear, Q quit";

struct App {
    gpu: Device,
    picture: Picture,
    simulation: Simulation,
    timings: Timings,
    preset: usize,
    steps_per_frame: u32,
    paused: bool,
    seed: u64,
    /// Where the brush is and what it lays down, while a button is held.
    brush: Option<(Pos2, f32)>,
    /// The status line that was printed last, if they are printed.
    logged: Option<String>,
}

impl App {
    fn new(state: &RenderState) -> Result<App> {
        let gpu = Device::from_wgpu(&state.device, &state.queue)?;
        let shape = cells(WINDOW.into());
        Ok(App {
            picture: Picture::new(state, shape),
            simulation: Simulation::seeded(&gpu, shape, 0)?,
            gpu,
            timings: Timings::new(),
            preset: 0,
            steps_per_frame: 8,
            paused: false,
            seed: 0,
            brush: None,
            logged: std::env::args().any(|argument| argument == "--log").then(String::new),
        })
    }

    fn frame(&mut self, ui: &mut Ui) -> Result<()> {
        egui::Panel::top("controls")
            .show(ui, |ui| ui.horizontal(|ui| self.controls(ui)).inner)
            .inner?;
        egui::Panel::bottom("status").show(ui, |ui| self.status(ui));

        let field = ui.available_rect_before_wrap();
        let shape = cells(field.size());
        if shape != self.simulation.shape() {
            self.simulation = self.simulation.resized(shape)?;
            self.picture.resize(shape);
        }
        for event in ui.input(|input| input.events.clone()) {
            self.paint(&event, field)?;
        }
        self.timings.measure(&self.gpu, || {
            for _ in 0..if self.paused { 0 } else { self.steps_per_frame } {
                self.simulation.step(PRESETS[self.preset])?;
            }
            self.simulation.picture()?.write_to_texture(&self.picture.texture)
        })?;
        egui::Image::new((self.picture.id, field.size())).paint_at(ui, field);
        ui.request_repaint();
        Ok(())
    }

    fn controls(&mut self, ui: &mut Ui) -> Result<()> {
        for (index, (preset, key)) in PRESETS.iter().zip(PRESET_KEYS).enumerate() {
            if ui.selectable_label(self.preset == index, preset.name).clicked() || pressed(ui, key)
            {
                self.preset = index;
            }
        }
        ui.separator();
        let steps = &mut self.steps_per_frame;
        if pressed(ui, Key::ArrowUp) {
            *steps = (*steps * 2).min(MOST_STEPS);
        } else if pressed(ui, Key::ArrowDown) {
            *steps = (*steps / 2).max(1);
        }
        ui.add(egui::Slider::new(steps, 1..=MOST_STEPS).logarithmic(true).text("steps/frame"));
        ui.separator();
        self.paused ^= pressed(ui, Key::Space);
        ui.toggle_value(&mut self.paused, "Pause");
        if ui.button("Reset").clicked() || pressed(ui, Key::R) {
            self.seed += 1;
            self.simulation = Simulation::seeded(&self.gpu, self.simulation.shape(), self.seed)?;
        }
        if ui.button("Clear").clicked() || pressed(ui, Key::C) {
            self.simulation = Simulation::empty(&self.gpu, self.simulation.shape())?;
        }
        if pressed(ui, Key::Q) || pressed(ui, Key::Escape) {
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        Ok(())
    }

    fn status(&mut self, ui: &mut Ui) {
        let (stats, steps) = (self.gpu.stats(), if self.paused { 0 } else { self.steps_per_frame });
        let status = format!(
            "{:7}  steps {steps:3}  {}  kernels {}  buffers {}  memory {} KiB",
            PRESETS[self.preset].name,
            self.timings,
            stats.compiles,
            stats.buffers_created,
            (stats.bytes_live + stats.bytes_pooled) / 1024,
        );
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        ui.monospace(&status);
        ui.label(HELP);
        if let Some(logged) = self.logged.as_mut().filter(|logged| **logged != status) {
            println!("{status}");
            *logged = status;
        }
    }

    /// Follows the pointer event by event, so that a slow frame loses no part of a stroke.
    fn paint(&mut self, event: &Event, field: Rect) -> Result<()> {
        let (from, to, ink) = match (event, self.brush) {
            (&Event::PointerButton { pos, button, pressed: true, .. }, _)
                if field.contains(pos) =>
            {
                (pos, pos, if button == PointerButton::Primary { 1.0 } else { 0.0 })
            }
            (&Event::PointerMoved(to), Some((from, ink))) => (from, to, ink),
            (Event::PointerButton { .. }, _) => {
                self.brush = None;
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.brush = Some((to, ink));
        let cell = |point: Pos2| ((point - field.min) / CELL).yx().into();
        self.simulation.stroke(cell(from), cell(to), ink)
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if let Err(error) = self.frame(ui) {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
    }
}

/// The rows and columns that cover an area.
fn cells(size: egui::Vec2) -> [usize; 2] {
    [size.y, size.x].map(|len| (len / CELL).ceil().max(1.0) as usize)
}

/// Whether a key was pressed, unless it was meant for a widget.
fn pressed(ui: &Ui, key: Key) -> bool {
    !ui.egui_wants_keyboard_input() && ui.input(|input| input.key_pressed(key))
}

fn main() -> eframe::Result {
    // eframe's default device has no timestamps, and on OpenGL no compute shaders.
    let mut setup = WgpuSetupCreateNew::without_display_handle();
    setup.device_descriptor = Arc::new(|adapter| wgpu::DeviceDescriptor {
        required_features: Device::helpful_features(adapter),
        required_limits: Device::helpful_limits(adapter, wgpu::Limits::default()),
        ..Default::default()
    });
    let mut options = eframe::NativeOptions::default();
    options.wgpu_options.wgpu_setup = setup.into();
    options.viewport = options.viewport.with_inner_size(WINDOW);
    eframe::run_native(
        "Gray-Scott on wgarray",
        options,
        Box::new(|context| {
            let state =
                context.wgpu_render_state.as_ref().ok_or("eframe is not drawing with wgpu")?;
            Ok(Box::new(App::new(state)?))
        }),
    )
}
