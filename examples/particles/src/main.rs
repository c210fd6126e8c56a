//! Particles in a flow that the pointer stirs. At each frame, arrays on Bevy's own device are written
//! into the vertex buffer of a mesh and the texture of a sprite. The app has no shader of its own.
//!
//! `cargo run --release` in this folder.

mod flow;

use bevy::asset::RenderAssetUsages;
use bevy::camera::ScalingMode;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};
use bevy::render::mesh::allocator::MeshAllocator;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::render::{Render, RenderApp, RenderStartup, RenderSystems};

use flow::{BACKDROP, Flow, PARTICLES, WORLD};

/// A longer frame slows the particles down, since a long step would throw them out of the vortex.
const LONGEST_STEP: f32 = 1.0 / 30.0;

/// What the main world tells the render world, where the arrays live.
#[derive(Resource, Clone, ExtractResource)]
#[extract_app(RenderApp)]
struct Stage {
    streaks: Handle<Mesh>,
    backdrop: Handle<Image>,
    vortex: Vec2,
}

#[derive(Resource)]
struct Simulation(Flow);

fn main() -> AppExit {
    let window =
        Window { title: "Particles on wgarray".into(), resolution: (960, 600).into(), ..default() };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins(ExtractResourcePlugin::<Stage>::default())
        .add_systems(Startup, set_stage)
        .add_systems(Update, follow_input);
    app.sub_app_mut(RenderApp)
        .add_systems(RenderStartup, start)
        .add_systems(Render, write_arrays.in_set(RenderSystems::PrepareResources));
    app.run()
}

fn set_stage(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut images: ResMut<Assets<Image>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let (world, usage) = (Vec2::from(WORLD), RenderAssetUsages::RENDER_WORLD);
    let centre = Transform::from_translation((world / 2.0).extend(0.0));
    let scaling_mode = ScalingMode::Fixed { width: world.x, height: world.y };
    let projection =
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, Projection::from(projection), centre));

    let [height, width] = BACKDROP.map(|len| len as u32);
    let (size, format) = (Extent3d { width, height, ..default() }, TextureFormat::Rgba8UnormSrgb);
    let backdrop = images.add(Image::new_uninit(size, TextureDimension::D2, format, usage));
    commands
        .spawn((Sprite { image: backdrop.clone(), custom_size: Some(world), ..default() }, centre));

    let lines = Mesh::new(PrimitiveTopology::LineList, usage)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO; 2 * PARTICLES]);
    let streaks = meshes.add(lines);
    commands.spawn((
        Mesh2d(streaks.clone()),
        MeshMaterial2d(materials.add(Color::WHITE.with_alpha(0.5))),
        Transform::from_xyz(0.0, 0.0, 1.0),
        // Bevy would take the mesh's bounds from the zeros above.
        NoFrustumCulling,
    ));
    commands.insert_resource(Stage { streaks, backdrop, vortex: world / 2.0 });
}

fn follow_input(
    window: Single<&Window>,
    keys: Res<ButtonInput<KeyCode>>,
    mut stage: ResMut<Stage>,
    mut exit: MessageWriter<AppExit>,
) {
    if let Some(Vec2 { x, y }) = window.cursor_position().map(|at| at / window.size()) {
        stage.vortex = Vec2::new(x, 1.0 - y) * Vec2::from(WORLD);
    }
    if keys.any_just_pressed([KeyCode::KeyQ, KeyCode::Escape]) {
        exit.write(AppExit::Success);
    }
}

fn start(mut commands: Commands, device: Res<RenderDevice>, queue: Res<RenderQueue>) -> Result {
    let gpu = wgarray::Device::from_wgpu(device.wgpu_device(), &queue)?;
    commands.insert_resource(Simulation(Flow::new(&gpu)?));
    Ok(())
}

fn write_arrays(
    mut simulation: ResMut<Simulation>,
    stage: If<Res<Stage>>,
    time: Res<Time>,
    meshes: Res<MeshAllocator>,
    images: Res<RenderAssets<GpuImage>>,
) -> Result {
    let (flow, now, vortex) = (&mut simulation.0, time.elapsed_secs(), stage.vortex.into());
    if let Some(image) = images.get(&stage.backdrop) {
        flow.backdrop(now, vortex)?.write_to_texture(&image.texture)?;
    }
    // Meshes share their buffers, and a mesh's range counts vertices.
    if let Some(mesh) = meshes.mesh_vertex_slice(&stage.streaks.id()) {
        let offset = u64::from(mesh.range.start) * size_of::<Vec3>() as u64;
        flow.step(now, time.delta_secs().min(LONGEST_STEP), vortex)?
            .write_to(mesh.buffer, offset)?;
    }
    Ok(())
}
