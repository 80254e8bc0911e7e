//! The choices of devices that a test machine may not have.

use burn_core::tensor::FloatDType::{BF16, F16, F32, F64};

use super::profile::{Profile, Runtime};
use super::*;
use crate::Strategy::*;
use crate::{ScatterChoice, Strategy, Update};

impl Table {
    fn new(profile: Profile) -> Self {
        Self { profile, client: None, has_captured: AtomicBool::new(false) }
    }
}

/// A device that advertises every atomic.
fn boastful(runtime: Runtime, is_nvidia: bool) -> Table {
    Table::new(Profile {
        is_nvidia,
        advertises_u64_atomics: true,
        advertised_float_adds: vec![F32, F64],
        ..Profile::plain("a device".into(), runtime)
    })
}

#[test]
fn untested_drivers_get_no_atomics_whatever_they_advertise() {
    for runtime in [Runtime::Spirv, Runtime::Wgsl, Runtime::OtherGpu] {
        let table = boastful(runtime, false);
        for precision in [F16, F32, F64] {
            assert_eq!(table.atomics(precision), Atomics { word: false, add_parts: false });
            for update in [Update::Assign, Update::Add, Update::Mul] {
                assert_eq!(table.scatter_strategies(update, precision), [SortedSegments]);
            }
        }
    }
}

#[test]
fn only_its_own_vulkan_driver_counts_as_nvidia() {
    let is_nvidia = |name: &str, is_vulkan: bool| {
        let mut card = cubecl::ir::PhysicalDevice::default();
        card.vendor = Some(cubecl::ir::PciVendor::Nvidia);
        card.pci_address = is_vulkan.then(|| "0000:01:00.0".parse().ok().unwrap());
        let (name, fingerprint, physical) = (name.into(), String::new(), Some(card));
        argand_ops::is_nvidia_vulkan(&cubecl::ir::DeviceIdentity { name, fingerprint, physical })
    };
    assert!(is_nvidia("NVIDIA GeForce RTX 3060", true));
    assert!(!is_nvidia("NVIDIA GeForce RTX 3060", false), "DirectX");
    assert!(!is_nvidia("NVIDIA GeForce RTX 3060 (NVK GA106)", true));
    assert!(!is_nvidia("Microsoft Direct3D12 (NVIDIA GeForce RTX 3060)", true));
}

#[test]
fn wgsl_never_gets_a_compare_and_swap() {
    let table = boastful(Runtime::Wgsl, true);
    assert!(!table.atomics(F16).word);
    assert_eq!(table.scatter_strategies(Update::Mul, F16), [LinkedLists, SortedSegments]);
    let adds = [AtomicParts, AtomicCopies, LinkedLists, SortedSegments];
    assert_eq!(table.scatter_strategies(Update::Add, F32), adds);
}

#[test]
fn cuda_copies_crowded_slots_and_links_wide_ones() {
    let table = Table::new(Profile::plain("a device".into(), Runtime::Cuda));
    let choose = |precision, sizes| {
        table
            .scatter_strategy("scatter", (Update::Mul, precision), sizes, ScatterChoice::Fastest)
            .map(|found| Strategy::from(found.unwrap()))
    };
    assert_eq!(choose(F32, (1 << 24, 1 << 20)), Ok(AtomicWord));
    assert_eq!(choose(F32, (1 << 24, 1)), Ok(AtomicCopies));
    assert_eq!(choose(F64, (1 << 24, 1 << 20)), Ok(LinkedLists));
    let refusal = choose(F64, (1 << 33, 1)).unwrap_err().to_string();
    assert!(refusal.contains("at most 4294967295"), "{refusal}");
}

#[test]
fn hopper_partitions_only_many_updates_of_many_slots() {
    let table = Table::new(Profile { is_hopper: true, ..boastful(Runtime::Cuda, true).profile });
    let choose = |sizes, choice| {
        let found = table.scatter_strategy("scatter", (Update::Mul, F32), sizes, choice);
        found.map(|found| Strategy::from(found.unwrap()))
    };
    let sizes = [(1 << 24, 1 << 20), (1 << 20, 1 << 18), (1 << 26, 1 << 23), (1 << 24, 1 << 10)];
    let chosen = sizes.map(|sizes| choose(sizes, ScatterChoice::Fastest).unwrap());
    assert_eq!(chosen, [Buckets, AtomicWord, AtomicWord, AtomicCopies]);
    let refusal = choose(sizes[2], ScatterChoice::Forced(Buckets));
    assert!(matches!(refusal, Err(Error::TooLarge { size: 0x80_0000, limit: 0x40_0000, .. })));
}

#[test]
fn only_cuda_lets_a_cube_wait_for_another() {
    let first = |runtime| {
        let table = Table::new(Profile { plane: Some(32), ..boastful(runtime, true).profile });
        table.strategies(&rules::FOLD, F32)[0]
    };
    assert_eq!([Runtime::Cuda, Runtime::Spirv, Runtime::Wgsl].map(first), [LookBack, Teams, Teams]);
}

#[test]
fn collisions_count_only_against_atomics_on_few_copies() {
    let limit = |runtime, update, slots| {
        boastful(runtime, true).collision_limit((update, F32), (1 << 24, slots))
    };
    assert_eq!(limit(Runtime::Cuda, Update::Add, 1 << 20), 131_072.0);
    assert_eq!(limit(Runtime::Cuda, Update::Mul, 1 << 20), 16_384.0);
    assert!(limit(Runtime::Cuda, Update::Mul, 1) > f64::from(1 << 24));
    assert_eq!(limit(Runtime::Wgsl, Update::Mul, 1 << 20), 4096.0);
    assert_eq!(limit(Runtime::Flex, Update::Add, 1 << 20), f64::INFINITY);
}

#[test]
fn scratch_must_fit_a_buffer() {
    let table =
        Table::new(Profile { max_bytes: 4096, ..Profile::plain("a device".into(), Runtime::Wgsl) });
    let choose = |sizes| {
        table
            .scatter_strategy("scatter", (Update::Add, F16), sizes, ScatterChoice::Fastest)
            .map(|found| Strategy::from(found.unwrap()))
    };
    assert_eq!(choose((512, 512)), Ok(SortedSegments));
    assert!(matches!(choose((1024, 1)), Err(Error::TooLarge { limit: 512, .. })));
}

#[test]
fn a_backward_kernel_fits_baseline_webgpu() {
    // Eight storage buffers, of which CubeCL keeps one.
    let table =
        Table::new(Profile { bindings: 7, ..Profile::plain("a device".into(), Runtime::Wgsl) });
    assert_eq!((table.max_inputs(false), table.max_inputs(true)), (3, 2));
}

/// Each cell lists the rows that a primitive may come to, up to the first that takes any size.
#[test]
fn the_manual_shows_the_support_table() {
    let nvidia = |runtime| Profile { plane: Some(32), ..boastful(runtime, true).profile };
    let tables = [
        Table::new(Profile { has_tensor_cores: true, is_hopper: true, ..nvidia(Runtime::Cuda) }),
        Table::new(nvidia(Runtime::Spirv)),
        Table::new(Profile { advertised_float_adds: vec![F32], ..nvidia(Runtime::Wgsl) }),
        boastful(Runtime::Spirv, false),
        boastful(Runtime::Wgsl, false),
        boastful(Runtime::Cpu, false),
    ];
    let mut rows = String::new();
    for of_one in tables[0].printed_rows().chunk_by(|a, b| a.primitive == b.primitive) {
        let primitive = of_one[0].primitive;
        let cells = |precision| {
            let cell = |table: &Table| {
                let mut all = table.printed_rows();
                all.retain(|row| row.primitive == primitive && row.precisions.contains(&precision));
                all.dedup_by_key(|row| row.size);
                let last = all.iter().position(|row| row.size == rules::SizeClass::Any)?;
                let sized =
                    all[..last].iter().map(|row| format!("{}: {}; ", row.size, row.strategy));
                Some(sized.collect::<String>() + &all[last].strategy.to_string())
            };
            tables.each_ref().map(|table| cell(table).unwrap_or("none".into())).join(" | ")
        };
        let each = [("half", cells(F16)), ("`f32`", cells(F32)), ("`f64`", cells(F64))];
        assert_eq!(each[0].1, cells(BF16));
        for alike in each.chunk_by(|a, b| a.1 == b.1) {
            let parts: Vec<_> = alike.iter().map(|(parts, _)| *parts).collect();
            let parts = if alike.len() == each.len() { "all".into() } else { parts.join(", ") };
            rows += &format!("| {primitive} | {parts} | {} |\n", alike[0].1);
        }
    }
    let manual = include_str!("../../../docs/backends.md");
    assert!(manual.contains(&rows), "docs/backends.md should have these rows:\n{rows}");
}

#[test]
fn a_product_takes_the_kernel_of_its_shape() {
    let cuda =
        Profile { has_tensor_cores: true, ..Profile::plain("a device".into(), Runtime::Cuda) };
    let choose = |profile: &Profile, precision, [batch, rows, inner, columns]: [usize; 4]| {
        let sizes = argand_ops::plan::matmul::MatmulSizes { batch, rows, columns, inner };
        Strategy::from(Table::new(profile.clone()).matmul_strategy(precision, sizes, None))
    };
    let large = [1, 4096, 4096, 4096];
    let shapes =
        [[1 << 20, 4, 4, 4], [1, 2, 2, 1 << 25], [1, 4096, 4096, 1], [1 << 16, 16, 16, 16], large];
    let chosen = shapes.map(|shape| choose(&cuda, F32, shape));
    assert_eq!(chosen, [Registers, Registers, Reduction, Tiles, TensorCores]);
    let hopper = Profile { is_hopper: true, ..cuda.clone() };
    let chosen = [(F64, large), (F32, [1, 512, 512, 512]), (F32, large), (F64, shapes[3])];
    let chosen = chosen.map(|(precision, shape)| choose(&hopper, precision, shape));
    assert_eq!(chosen, [F64TensorCores, F64TensorCores, TensorCores, Tiles]);
    assert_eq!(choose(&cuda, F64, large), Tiles);
    assert_eq!(choose(&Profile { max_bytes: 8 << 24, ..cuda }, F32, large), Tiles);
    assert_eq!(choose(&boastful(Runtime::Spirv, false).profile, F32, large), Registers);
    assert_eq!(choose(&boastful(Runtime::Cpu, false).profile, F32, large), Panels);
}
