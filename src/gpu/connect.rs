//! Finds an adapter and opens it for `Gpu::open`: from a descriptor to a wgpu device and queue.

use parking_lot::Mutex;

#[cfg(target_family = "wasm")]
use super::browser::{self, BrowserAdapter};
use crate::error::{Error, Result};

/// Held to create or drop a device. The Vulkan loader can crash when several threads create or drop
/// devices at once.
static LOADER: Mutex<()> = Mutex::new(());

/// A wgpu device and its queue, which are dropped under [`LOADER`].
pub(super) struct Connection(Option<(wgpu::Device, wgpu::Queue)>);

type Descriptor = wgpu::DeviceDescriptor<'static>;

impl Connection {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Connection {
        #[cfg(target_family = "wasm")]
        browser::read_properties(&device);
        Connection(Some((device, queue)))
    }

    #[cfg(not(target_family = "wasm"))]
    pub async fn open(describe: impl FnOnce(&wgpu::Adapter) -> Descriptor) -> Result<Connection> {
        // Native requests are ready at once, so the lock is never held across a suspension.
        let _alone = LOADER.lock();
        let adapter = native::adapter()?;
        let descriptor = describe(&adapter);
        require_features(&adapter, &descriptor)?;
        let request = adapter.request_device(&descriptor);
        let (device, queue) = pollster::block_on(request).map_err(Error::device)?;
        Ok(Connection::new(device, queue))
    }

    #[cfg(target_family = "wasm")]
    pub async fn open(describe: impl FnOnce(&wgpu::Adapter) -> Descriptor) -> Result<Connection> {
        if !wgpu::util::is_browser_webgpu_supported().await {
            return Err(Error::NoAdapter { cause: "this browser offers no WebGPU".into() });
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let options = fastest_adapter();
        let found = BrowserAdapter::behind(|| instance.request_adapter(&options)).await;
        let (adapter, own) =
            found.map_err(|error| Error::NoAdapter { cause: error.to_string() })?;
        let descriptor = describe(&adapter);
        require_features(&adapter, &descriptor)?;
        let request = own.with_known_limits(|| adapter.request_device(&descriptor));
        let (device, queue) = request.await.map_err(Error::device)?;
        Ok(Connection::new(device, queue))
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.0.as_ref().expect("present until dropped").0
    }

    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.as_ref().expect("present until dropped").1
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _alone = LOADER.lock();
        self.0 = None;
    }
}

/// Whether shaders can use `subgroup_id`. Some browsers have subgroups but not yet the built-in
/// values that number them.
pub(super) fn wgsl_has_subgroup_id() -> bool {
    #[cfg(target_family = "wasm")]
    return browser::wgsl_has("subgroup_id");
    #[cfg(not(target_family = "wasm"))]
    true
}

fn fastest_adapter() -> wgpu::RequestAdapterOptions<'static, 'static> {
    let fastest = wgpu::PowerPreference::HighPerformance;
    wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(fastest),
        ..Default::default()
    }
}

fn require_features(adapter: &wgpu::Adapter, descriptor: &Descriptor) -> Result<()> {
    let missing = descriptor.required_features - adapter.features();
    if missing.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = missing.iter().filter_map(|feature| feature.as_str()).collect();
    Err(Error::invalid("open", format!("the adapter lacks the features {names:?}")))
}

#[cfg(not(target_family = "wasm"))]
mod native {
    use std::iter::{once, once_with};
    use std::sync::LazyLock;

    use wgpu::{Adapter, Backends, Instance, InstanceDescriptor, InstanceFlags};

    use crate::error::{Error, Result};
    use crate::gpu::environment::variable;

    static PRIMARY: LazyLock<Instance> = LazyLock::new(|| instance(Backends::PRIMARY));

    /// The instances to try, in order. OpenGL is slow to start and the weakest backend, so it is
    /// loaded only if all else fails. Its instance has one context, which two devices cannot share
    /// between threads.
    fn instances() -> impl Iterator<Item = Instance> {
        once(PRIMARY.clone()).chain(once_with(|| instance(Backends::GL)))
    }

    fn instance(backends: Backends) -> Instance {
        let mut descriptor = InstanceDescriptor::new_without_display_handle_from_env();
        descriptor.backends = backends & allowed_backends();
        // The only indirect launches read counts that the library wrote, and this check compiles
        // pipelines when a device opens. DX12 needs the check to give such a launch its `num_workgroups`.
        if !cfg!(windows) {
            descriptor.flags -= InstanceFlags::VALIDATION_INDIRECT_CALL;
        }
        Instance::new(descriptor)
    }

    pub fn adapter() -> Result<Adapter> {
        if let Some(text) = variable("WGPU_BACKEND").filter(|_| allowed_backends().is_empty()) {
            let reason = format!("WGPU_BACKEND is {text:?}, but must be vulkan, metal, dx12 or gl");
            return Err(Error::invalid("open", reason));
        }
        let options = super::fastest_adapter();
        let fastest =
            |instance: Instance| pollster::block_on(instance.request_adapter(&options)).ok();
        match variable("WGPU_ADAPTER_NAME") {
            Some(name) => named(&name),
            None => instances().find_map(fastest).ok_or_else(none_found),
        }
    }

    fn named(name: &str) -> Result<Adapter> {
        let mut seen = Vec::new();
        let all =
            |instance: Instance| pollster::block_on(instance.enumerate_adapters(Backends::all()));
        for adapter in instances().flat_map(all) {
            seen.push(adapter.get_info().name);
            if seen[seen.len() - 1].to_lowercase().contains(&name.to_lowercase()) {
                return Ok(adapter);
            }
        }
        let reason = format!("WGPU_ADAPTER_NAME is {name:?}, but there are only {seen:?}");
        Err(if seen.is_empty() { none_found() } else { Error::invalid("open", reason) })
    }

    fn allowed_backends() -> Backends {
        variable("WGPU_BACKEND").map_or(Backends::all(), |list| Backends::from_comma_list(&list))
    }

    fn none_found() -> Error {
        let cause = match variable("WGPU_BACKEND") {
            Some(backend) => format!("WGPU_BACKEND is {backend:?}"),
            None => "no Vulkan, Metal, DX12 or OpenGL driver answered".into(),
        };
        Error::NoAdapter { cause }
    }
}
