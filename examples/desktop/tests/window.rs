//! Runs the real program on an X server of its own, and uses it through the mouse, the keyboard
//! and the pixels on the screen.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use font8x8::legacy::BASIC_LEGACY;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConnectionExt as _, ImageFormat, InputFocus, MapState};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::{CURRENT_TIME, NONE};

/// Generous, for a busy machine: a step that passes never waits this long.
const PATIENCE: Duration = Duration::from_secs(30);
/// Pixels along a cell of the simulation, and along a dot of the font.
const CELL: usize = 2;
/// The height of a line of text.
const LINE: usize = 12 * CELL;
const LEFT: u8 = 1;
const RIGHT: u8 = 3;
const ARROW_UP: u32 = 0xff52;

#[test]
fn the_simulation_is_drawn_and_obeys_the_mouse_and_the_keyboard() {
    let mut desktop = Desktop::start();

    let first = desktop.see("a pattern", |shot| shot.coverage() > 0.005);
    assert!(first.coverage() < 0.5, "the pattern starts from specks");
    assert!(first.status().starts_with("coral 8 steps/frame"), "{}", first.status());
    assert!(first.text(first.height - LINE).ends_with("Q quit"));
    desktop.see("growth", |shot| shot.coverage() > 1.3 * first.coverage());
    desktop.see("both timings", |shot| shot.time("frame") > 0.0 && shot.time("GPU") > 0.0);

    desktop.key('3');
    desktop.key(ARROW_UP);
    desktop.see("a preset and a speed", |shot| shot.status().starts_with("maze 16 steps/frame"));

    // A change in the status line shows that frames were drawn between the two shots.
    desktop.key(' ');
    let paused = desktop.see("the pause", |shot| shot.status().starts_with("maze paused"));
    desktop.key('1');
    let later = desktop.see("a later frame", |shot| shot.status().starts_with("coral paused"));
    assert!(paused.field() == later.field(), "the pattern moved during the pause");

    desktop.key('c');
    desktop.see("an empty field", |shot| shot.coverage() == 0.0);
    desktop.drag(LEFT, [700, 150], [700, 150]);
    let dot = desktop.see("a dot", |shot| shot.is_painted([700, 150]));
    assert!(dot.coverage() < 0.002, "a click paints only under the pointer");
    desktop.drag(LEFT, [100, 200], [500, 400]);
    desktop.see("a line", |shot| shot.is_painted([300, 300]) && shot.is_painted([500, 400]));
    desktop.drag(RIGHT, [300, 300], [300, 300]);
    desktop.see("a gap", |shot| !shot.is_painted([300, 300]) && shot.is_painted([200, 250]));

    for [width, height] in [[1, 1], [1000, 700]] {
        desktop.resize(width, height);
        desktop.see("a new size", |shot| shot.width == width as usize);
    }
    desktop.see("the help at the new edge", |shot| shot.text(700 - LINE).ends_with("Q quit"));

    desktop.hide_and_show();
    desktop.key('r');
    let reset = desktop.see("new specks", |shot| shot.coverage() > 0.008);
    desktop.key(' ');
    desktop.see("growth after the pause", |shot| shot.coverage() > 1.3 * reset.coverage());

    desktop.key('q');
    let status = wait_for("the exit", || desktop.app.0.try_wait().unwrap());
    assert!(status.success(), "{status}");
}

#[track_caller]
fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if let Some(result) = attempt() {
            return result;
        }
        std::thread::sleep(Duration::from_millis(40));
    }
    panic!("timed out waiting for {what}");
}

/// A process that does not outlive a failed test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    app: Process,
    x: RustConnection,
    window: xproto::Window,
    _server: Process,
}

impl Desktop {
    fn start() -> Desktop {
        // With `-displayfd` the server finds a free display, and prints its number once it listens.
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1024x768x24"])
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Process(server.expect("this test needs Xvfb; scripts/test installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb did not start").unwrap());
        let (x, screen) = RustConnection::connect(Some(&display)).unwrap();
        let root = x.setup().roots[screen].root;

        let app = Command::new(env!("CARGO_BIN_EXE_desktop"))
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env_remove("WAYLAND_DISPLAY")
            .spawn();
        let mut app = Process(app.unwrap());
        let window = wait_for("a window", || {
            assert_eq!(app.0.try_wait().unwrap(), None, "the program ended with no window");
            x.query_tree(root).unwrap().reply().unwrap().children.into_iter().find(|&window| {
                let attributes = x.get_window_attributes(window).unwrap().reply();
                attributes.is_ok_and(|attributes| attributes.map_state == MapState::VIEWABLE)
            })
        });
        let desktop = Desktop { app, x, window, _server: server };
        desktop.focus();
        desktop
    }

    /// There is no window manager to do this.
    fn focus(&self) {
        let request = self.x.set_input_focus(InputFocus::PARENT, self.window, CURRENT_TIME);
        request.unwrap().check().unwrap();
    }

    fn resize(&self, width: u32, height: u32) {
        let size = xproto::ConfigureWindowAux::new().width(width).height(height);
        self.x.configure_window(self.window, &size).unwrap().check().unwrap();
    }

    /// What a window manager does to minimise a window and to restore it.
    fn hide_and_show(&self) {
        self.x.unmap_window(self.window).unwrap().check().unwrap();
        self.x.map_window(self.window).unwrap().check().unwrap();
        self.focus();
    }

    fn send(&self, event: u8, detail: u8, [x, y]: [i16; 2]) {
        let request = self.x.xtest_fake_input(event, detail, CURRENT_TIME, NONE, x, y, 0);
        request.unwrap().check().unwrap();
    }

    fn key(&self, symbol: impl Into<u32>) {
        let (symbol, setup) = (symbol.into(), self.x.setup());
        let count = setup.max_keycode - setup.min_keycode + 1;
        let map = self.x.get_keyboard_mapping(setup.min_keycode, count).unwrap().reply().unwrap();
        let mut keys = map.keysyms.chunks(map.keysyms_per_keycode.into());
        let code = setup.min_keycode + keys.position(|key| key[0] == symbol).unwrap() as u8;
        self.send(xproto::KEY_PRESS_EVENT, code, [0, 0]);
        self.send(xproto::KEY_RELEASE_EVENT, code, [0, 0]);
    }

    /// The window lies at the screen's origin, so their coordinates agree.
    fn drag(&self, button: u8, from: [i16; 2], to: [i16; 2]) {
        self.send(xproto::MOTION_NOTIFY_EVENT, 0, from);
        self.send(xproto::BUTTON_PRESS_EVENT, button, from);
        self.send(xproto::MOTION_NOTIFY_EVENT, 0, to);
        self.send(xproto::BUTTON_RELEASE_EVENT, button, to);
    }

    /// The first screenshot that passes a test.
    #[track_caller]
    fn see(&mut self, what: &str, test: impl Fn(&Shot) -> bool) -> Shot {
        wait_for(what, || {
            assert_eq!(self.app.0.try_wait().unwrap(), None, "the program ended before {what}");
            Some(self.screenshot()).filter(&test)
        })
    }

    fn screenshot(&self) -> Shot {
        let size = self.x.get_geometry(self.window).unwrap().reply().unwrap();
        let (width, height) = (size.width, size.height);
        let image = self.x.get_image(ImageFormat::Z_PIXMAP, self.window, 0, 0, width, height, !0);
        let bytes = image.unwrap().reply().unwrap().data;
        let green = bytes.chunks(4).map(|bgrx| bgrx[1]).collect();
        Shot { width: width.into(), height: height.into(), green }
    }
}

/// Green alone tells the dark background, the pattern and the white text apart.
struct Shot {
    width: usize,
    height: usize,
    green: Vec<u8>,
}

impl Shot {
    const PAINTED: u8 = 80;

    /// The pixels between the bars of text.
    fn field(&self) -> &[u8] {
        &self.green[LINE * self.width..(self.height - 2 * LINE) * self.width]
    }

    fn coverage(&self) -> f64 {
        let painted = self.field().iter().filter(|&&green| green > Shot::PAINTED).count();
        painted as f64 / self.field().len() as f64
    }

    fn is_painted(&self, [x, y]: [usize; 2]) -> bool {
        self.green[y * self.width + x] > Shot::PAINTED
    }

    /// Reads the line whose bar starts at row `top`, with one space between words.
    fn text(&self, top: usize) -> String {
        let lit =
            |x: usize, y: usize| self.green[(top + (2 + y) * CELL) * self.width + x * CELL] == 255;
        let letter = |column: usize| {
            let row = |y| (0..8).map(|x| u8::from(lit(8 * column + x, y)) << x).sum::<u8>();
            let glyph: [u8; 8] = std::array::from_fn(row);
            (' '..='~').find(|&letter| BASIC_LEGACY[letter as usize] == glyph).unwrap_or('?')
        };
        let line: String = (0..self.width / (8 * CELL)).map(letter).collect();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn status(&self) -> String {
        self.text(0)
    }

    /// The figure after a word of the status line, or 0 if there is none yet.
    fn time(&self, label: &str) -> f64 {
        let status = self.status();
        let figure = status.split(' ').skip_while(|&word| word != label).nth(1);
        figure.and_then(|figure| figure.parse().ok()).unwrap_or(0.0)
    }
}
