//! The faults of particular drivers, in one table: a [`Driver`] in, its [`Quirk`]s out.
//!
//! A workaround that costs something has a row here, and applies only where the driver has that
//! quirk. A workaround that costs nothing applies everywhere, and has a comment beside its code.

use std::fmt;

use wgpu::{AdapterInfo, Backend};

use super::version;

/// A fault of a driver or of its shader compiler, which the library works around.
/// [`Device::quirks`](crate::Device::quirks) lists those of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quirk {
    /// A short name, such as `loop-limit`.
    pub name: &'static str,
    /// What is wrong, and what the library does about it.
    pub reason: &'static str,
}

/// The name and the reason.
impl fmt::Display for Quirk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.reason)
    }
}

/// A row reads `CONSTANT: name, the test for an affected driver, reason;`.
macro_rules! quirks {
    ($($constant:ident: $name:literal, $affects:expr, $reason:literal;)*) => {
        impl Quirk {
            $(pub(crate) const $constant: Quirk = Quirk { name: $name, reason: $reason };)*
        }

        const TABLE: &[(Quirk, fn(&Driver) -> bool)] = &[$((Quirk::$constant, $affects),)*];
    };
}

quirks! {
    LOOP_LIMIT: "loop-limit", Driver::may_be_old_llvmpipe,
        "An old llvmpipe silently ends a thread's loops after 65,535 iterations in all. Built-in \
         kernels stay below that, and a custom kernel that exceeds it is an error.";
    SCALAR_SEARCH: "scalar-search", Driver::may_be_old_llvmpipe,
        "An old llvmpipe may never finish compiling a computation on parameters alone. Such \
         scalars are made to depend on a buffer's length.";
    SHORT_SUBGROUPS: "short-subgroups", |driver| driver.has_short_subgroups,
        "A test kernel did not find full subgroups of the reported size. Kernels use no subgroups.";
    NARROW_BALLOTS: "narrow-ballots",
        |driver| version::NARROW_METAL_BALLOTS && driver.info.backend == Backend::Metal,
        "On Metal, naga 30 drops lanes 32 to 63 of a ballot. Sorts rank their keys without ballots.";
    BROKEN_MATRICES: "broken-matrices",
        |driver| driver.is_llvmpipe() && driver.info.subgroup_max_size != 8,
        "llvmpipe's cooperative matrices crash unless its subgroups have 8 threads. Products do not \
         use them.";
    LOOSE_F16: "loose-f16", |driver| !driver.has_ieee_f16(),
        "This driver may round f16 toward zero, or flush its subnormals. Sums and products of f16 \
         are computed in f32.";
    SILENT_KILLS: "silent-kills",
        |driver| matches!(driver.info.backend, Backend::Metal | Backend::Dx12 | Backend::Gl),
        "On this backend, wgpu reports work that a watchdog has killed as finished. Each batch \
         counts its passes, and a read checks the count.";
    UNSIGNED_SNORM: "unsigned-snorm", |driver| driver.info.backend == Backend::Gl,
        "OpenGL reads the negative channels of an Snorm texture as zero. Reading one is an error.";
}

/// What is known of the driver behind an adapter or a device.
pub(super) struct Driver {
    pub info: AdapterInfo,
    /// The maker, as a browser spells it. Empty if the maker is hidden.
    vendor: String,
    /// Whether the device has failed the test in `subgroups.rs`.
    pub has_short_subgroups: bool,
}

impl Driver {
    pub fn new(info: AdapterInfo) -> Driver {
        let vendor = match info.vendor {
            // Metal gives no vendor's number.
            _ if info.name.starts_with("Apple") && !cfg!(target_family = "wasm") => "apple",
            0x10de => "nvidia",
            0x1002 => "amd",
            0x1_0005 => "mesa",
            0 => "",
            _ => "other",
        };
        Driver { info, vendor: vendor.into(), has_short_subgroups: false }
    }

    pub fn of(device: &wgpu::Device) -> Driver {
        let driver = Driver::new(device.adapter_info());
        #[cfg(target_family = "wasm")]
        let driver = Driver { vendor: super::browser::vendor(device), ..driver };
        driver
    }

    pub fn quirks(&self) -> impl Iterator<Item = Quirk> {
        TABLE.iter().filter(|row| row.1(self)).map(|row| row.0)
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks().any(|own| own == quirk)
    }

    /// Whether Metal drives a GPU that Apple made. A virtual machine's GPU may be any other.
    pub fn is_apple_gpu(&self) -> bool {
        self.info.backend == Backend::Metal
            && self.vendor == "apple"
            && !self.info.name.contains("Paravirtual")
    }

    /// Whether this is Mesa's software driver, which is called lavapipe on Vulkan.
    pub fn is_llvmpipe(&self) -> bool {
        self.info.name.starts_with("llvmpipe")
    }

    /// Whether the driver says that it is Mesa 26.2 or later, the oldest that was seen to lack the
    /// faults of Mesa 22.
    fn is_new_mesa(&self) -> bool {
        let version = self.info.driver_info.split_once("Mesa ").unwrap_or_default().1;
        let numbers = version.split('.').map_while(|number| number.parse::<u32>().ok());
        numbers.ge([26, 2])
    }

    fn may_be_old_llvmpipe(&self) -> bool {
        match self.info.backend {
            _ if self.is_llvmpipe() => !self.is_new_mesa(),
            // A layer such as Zink or Venus gives its own version, and not that of the driver below.
            _ if self.info.name.contains("llvmpipe") => true,
            // Firefox names no driver, and neither does the OpenGL of a virtual machine.
            Backend::BrowserWebGpu | Backend::Gl => matches!(&*self.vendor, "" | "mesa"),
            _ => false,
        }
    }

    /// Whether `f16` sums and products are IEEE's: rounded to nearest even, with subnormals,
    /// infinities and NaN. WGSL, Vulkan and Metal also allow other modes, and wgpu cannot choose one.
    ///
    /// Deno and Firefox give none of these names, and their older naga may lack the casts of bits.
    fn has_ieee_f16(&self) -> bool {
        // Tests plan these vendors' kernels on the no-op backend.
        matches!(&*self.vendor, "nvidia" | "amd" | "apple" | "mesa")
            || self.info.backend == Backend::Noop
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn driver(backend: Backend, vendor: u32, name: &str, version: &str) -> Driver {
        let unnamed = AdapterInfo::new(wgpu::DeviceType::Other, backend);
        Driver::new(AdapterInfo {
            vendor,
            name: name.into(),
            driver_info: version.into(),
            ..unnamed
        })
    }

    #[test]
    fn only_a_driver_that_may_be_an_old_llvmpipe_has_its_quirks() {
        use Backend::{BrowserWebGpu, Gl, Metal, Vulkan};
        const MESA: u32 = 0x1_0005;
        for (driver, is_affected) in [
            (driver(Vulkan, MESA, "llvmpipe (LLVM 15.0.6)", "Mesa 22.3.6 (LLVM 15.0.6)"), true),
            (driver(Vulkan, MESA, "llvmpipe (LLVM 21.1.8)", "Mesa 26.2.0 (LLVM 21.1.8)"), false),
            (driver(Vulkan, MESA, "llvmpipe", "Mesa 27.0.0-devel"), false),
            (driver(Vulkan, MESA, "Virtio-GPU Venus (llvmpipe)", "Mesa 26.2.0"), true),
            (driver(Vulkan, 0x1002, "AMD Radeon RX 6800 (RADV NAVI21)", "Mesa 22.3.6"), false),
            (driver(Metal, 0, "Apple M1", ""), false),
            (driver(Gl, MESA, "llvmpipe", "4.5 (Core Profile) Mesa 22.3.6"), true),
            (driver(Gl, MESA, "virgl", "4.3 (Core Profile) Mesa 26.2.0"), true),
            (driver(Gl, 0x8086, "Mesa Intel(R) UHD Graphics", "4.6 Mesa 22.3.6"), false),
            (driver(BrowserWebGpu, 0, "", ""), true),
            (driver(BrowserWebGpu, 0x10de, "", ""), false),
        ] {
            for quirk in [Quirk::LOOP_LIMIT, Quirk::SCALAR_SEARCH] {
                assert_eq!(driver.has(quirk), is_affected, "{:?}", driver.info);
            }
        }
    }

    #[test]
    fn a_desktop_card_on_vulkan_has_no_quirks() {
        assert_eq!(driver(Backend::Vulkan, 0x10de, "RTX 3080", "580.95").quirks().next(), None);
    }

    #[test]
    fn only_metal_on_apples_own_hardware_is_an_apple_gpu() {
        assert!(driver(Backend::Metal, 0, "Apple M1", "").is_apple_gpu());
        assert!(!driver(Backend::Metal, 0, "AMD Radeon Pro 5500M", "").is_apple_gpu());
        assert!(!driver(Backend::Metal, 0, "Apple Paravirtual device", "").is_apple_gpu());
        assert!(!driver(Backend::Vulkan, 0x1_0005, "Apple M1 (G13G B1)", "").is_apple_gpu());
    }
}
