//! A reaction-diffusion simulation to paint in. The chemistry, the lighting and the text are array
//! operations on the window's own device, and no pixel comes back to the CPU.
//!
//! `cargo run --package desktop`

mod screen;
mod simulation;
mod text;
mod timings;

use std::process::ExitCode;
use std::sync::Arc;

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use screen::Screen;
use simulation::{PRESETS, Point, Preset, Simulation};
use timings::Timings;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const HELP: [&str; 2] = [
    "Left button paints  Right button erases  1-5 presets",
    "Up/Down speed  Space pause  R reset  C clear  Q quit",
];

struct App {
    screen: Screen,
    simulation: Simulation,
    timings: Timings,
    preset: Preset,
    steps_per_frame: u32,
    paused: bool,
    occluded: bool,
    seed: u64,
    cursor: Point,
    /// What the brush lays down, while a button is held.
    ink: Option<f32>,
    /// The line at the top of the overlay, which is redrawn only when this changes.
    status: String,
}

impl App {
    fn new(event_loop: &ActiveEventLoop) -> Result<App> {
        let attributes = Window::default_attributes()
            .with_title("Gray-Scott on wgarray")
            .with_inner_size(LogicalSize::new(960, 600));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let mut screen = pollster::block_on(Screen::new(event_loop, window))?;
        screen.fit();
        Ok(App {
            simulation: Simulation::seeded(&screen.gpu, screen.shape(), 0)?,
            screen,
            timings: Timings::new(),
            preset: PRESETS[0],
            steps_per_frame: 8,
            paused: false,
            occluded: false,
            seed: 0,
            cursor: [0.0; 2],
            ink: None,
            status: String::new(),
        })
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => return self.frame(),
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() && !event.repeat =>
            {
                self.press(event_loop, event.logical_key)?;
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.ink = match button {
                    MouseButton::Left if state.is_pressed() => Some(1.0),
                    MouseButton::Right if state.is_pressed() => Some(0.0),
                    _ => None,
                };
                self.move_brush(self.cursor)?;
            }
            WindowEvent::CursorMoved { position, .. } => {
                let cell = self.screen.cell() as f32;
                self.move_brush([position.y as f32 / cell, position.x as f32 / cell])?;
            }
            _ => {}
        }
        // Frames stop while the window is hidden, and any event may be its return.
        self.screen.window.request_redraw();
        Ok(())
    }

    fn press(&mut self, event_loop: &ActiveEventLoop, key: Key) -> Result<()> {
        let (gpu, shape) = (&self.screen.gpu, self.screen.shape());
        match key.as_ref() {
            Key::Named(NamedKey::Escape) | Key::Character("q" | "Q") => event_loop.exit(),
            Key::Named(NamedKey::Space) => self.paused = !self.paused,
            Key::Named(NamedKey::ArrowUp) => {
                self.steps_per_frame = (self.steps_per_frame * 2).min(256)
            }
            Key::Named(NamedKey::ArrowDown) => {
                self.steps_per_frame = (self.steps_per_frame / 2).max(1)
            }
            Key::Character("c" | "C") => self.simulation = Simulation::empty(gpu, shape)?,
            Key::Character("r" | "R") => {
                self.seed += 1;
                self.simulation = Simulation::seeded(gpu, shape, self.seed)?;
            }
            Key::Character(digit) => {
                if let Ok(number @ 1..=5) = digit.parse::<usize>() {
                    self.preset = PRESETS[number - 1];
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn move_brush(&mut self, to: Point) -> Result<()> {
        if let Some(ink) = self.ink {
            self.simulation.stroke(self.cursor, to, ink)?;
        }
        self.cursor = to;
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let old_shape = self.screen.shape();
        if self.occluded || !self.screen.fit() {
            return Ok(());
        }
        let (gpu, shape) = (&self.screen.gpu, self.screen.shape());
        if shape != old_shape {
            self.simulation = self.simulation.resized(shape)?;
        }

        let steps = if self.paused { 0 } else { self.steps_per_frame };
        self.timings.measure(gpu, || {
            for _ in 0..steps {
                self.simulation.step(self.preset)?;
            }
            self.simulation.picture()?.write_to_texture(&self.screen.picture.texture)
        })?;

        let speed = if self.paused { "paused".into() } else { format!("{steps} steps/frame") };
        let status = format!("{:9}{speed:17}{}", self.preset.name, self.timings);
        if status != self.status || shape != old_shape {
            let overlay = text::overlay(gpu, shape, &[&status], &HELP)?;
            overlay.write_to_texture(&self.screen.overlay.texture)?;
            self.status = status;
        }

        self.screen.window.request_redraw();
        self.screen.present()
    }
}

/// Makes the application once winit allows a window, and keeps the error that ends it.
struct Launcher {
    app: Option<App>,
    outcome: Result<()>,
}

impl Launcher {
    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Launcher {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.app.is_none() {
            let outcome = App::new(event_loop).map(|app| self.app = Some(app));
            self.exit_on_error(event_loop, outcome);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(app) = &mut self.app {
            let outcome = app.handle(event_loop, event);
            self.exit_on_error(event_loop, outcome);
        }
    }

    /// The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.app = None;
    }
}

fn run() -> Result<()> {
    let mut launcher = Launcher { app: None, outcome: Ok(()) };
    let event_loop = EventLoop::new().map_err(|error| format!("cannot open a window: {error}"))?;
    event_loop.run_app(&mut launcher)?;
    launcher.outcome
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
