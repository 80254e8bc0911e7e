//! How items of work are spread over a device's units.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::view::View;
use crate::Real;
use crate::expr::Kind;
use crate::plan::{CUBE_UNITS, Traversal};

/// A device, and how to launch on it.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    pub client: &'a Client,
    pub traversal: Traversal,
    /// The size of its planes, at most 32, if their units may work together.
    pub plane: Option<u32>,
    /// Whether its kernels must suit a browser. See `Grid::bind_once`.
    pub may_be_browser: bool,
    /// See `Grid::for_work`. It starts as `Large`.
    pub size: WorkSize,
}

/// What a launch on a CPU is worth. On a GPU every launch is large.
#[derive(Clone, Copy, PartialEq)]
pub enum WorkSize {
    /// As `Small`, and its loops stay scalar. Vectorising them would take most of the time to compile.
    Tiny,
    /// One core.
    Small,
    Large,
}

/// The most work of a tiny launch and of a small one. One core takes about as long for the second as a
/// launch on all cores costs.
const TINY_WORK: usize = 1 << 15;
const SMALL_WORK: usize = 1 << 17;

/// The cube count, the cube dimensions and the index width of a launch.
pub(crate) struct LaunchDims {
    pub(crate) count: CubeCount,
    pub(crate) dim: CubeDim,
    pub(crate) address: AddressType,
    pub(crate) is_tiny: bool,
}

impl LaunchDims {
    /// A stride as the kernel's `usize`. A negative one wraps, and so does the sum that it enters.
    pub(crate) fn stride(&self, stride: isize) -> usize {
        match self.address {
            AddressType::U32 => stride as u32 as usize,
            AddressType::U64 => stride as usize,
        }
    }
}

impl Grid<'_> {
    /// For a launch that takes about as long as copying this many elements.
    #[must_use]
    pub(crate) fn for_work(self, elements: usize) -> Self {
        let size = match elements {
            _ if self.traversal == Traversal::Vectors => WorkSize::Large,
            ..=TINY_WORK => WorkSize::Tiny,
            _ if elements <= SMALL_WORK => WorkSize::Small,
            _ => WorkSize::Large,
        };
        Self { size, ..self }
    }

    /// Follows every launch, and waits for a small one. The CPU runtime's workers spin until the launch before
    /// theirs is done, and so would keep each other off the cores for a time slice. Waiting polls, so it would
    /// take time from a launch on all cores.
    pub(crate) fn finish(&self) {
        if self.size != WorkSize::Large {
            // A failure stays with the buffers, whose next read reports it.
            let _ = self.client.flush();
        }
    }

    /// Covers `items` items, for a kernel whose indices stay below `index_bound`.
    pub(crate) fn dims(&self, items: usize, index_bound: usize) -> LaunchDims {
        let units = self.units() as u32;
        match self.traversal {
            Traversal::Vectors => self.cube_dims(items, self.units().min(CUBE_UNITS), index_bound),
            // With 32-bit indices, LLVM must allow for wrapping and does not vectorise.
            Traversal::Chunks => LaunchDims {
                count: CubeCount::new_1d(items.div_ceil(units as usize) as u32),
                dim: CubeDim::new_1d(units),
                address: AddressType::U64,
                is_tiny: self.size == WorkSize::Tiny,
            },
        }
    }

    /// [`Self::dims`] on a GPU, with cubes of this many `units`.
    pub(crate) fn cube_dims(&self, items: usize, units: usize, index_bound: usize) -> LaunchDims {
        // The launch is rounded up to whole cubes, whose positions must not wrap.
        let address = self.address(index_bound.max(items.saturating_mul(2)));
        let dim = CubeDim::new_1d(units as u32);
        let count = cubecl::calculate_cube_count_elemwise(self.client, items, dim);
        LaunchDims { count, dim, address, is_tiny: false }
    }

    /// This many `cubes` of a GPU, each of this many `units`.
    pub(crate) fn whole_cubes(&self, cubes: usize, units: usize, index_bound: usize) -> LaunchDims {
        self.cube_dims(cubes.saturating_mul(units), units, index_bound)
    }

    /// The type of indices that stay below `index_bound`, which saturates on a host with 32-bit addresses.
    ///
    /// # Panics
    ///
    /// If they need 64 bits, and the device has none, as through WGSL.
    pub(crate) fn address(&self, index_bound: usize) -> AddressType {
        let address =
            if index_bound < u32::MAX as usize { AddressType::U32 } else { AddressType::U64 };
        assert!(
            self.client.properties().supports_address(address),
            "the op needs indices up to {index_bound}, and those of {} end at {}; split the tensor",
            self.client.name(),
            u32::MAX,
        );
        address
    }

    /// The most units of a cube, which on a CPU is the number of cores that it uses.
    pub fn units(&self) -> usize {
        match self.size {
            WorkSize::Large => self.client.properties().hardware.max_units_per_cube as usize,
            _ => 1,
        }
    }

    /// The size of the device's largest buffer, within the host's addresses.
    pub(crate) fn max_bytes(&self) -> usize {
        self.client.properties().memory.max_page_size.min(isize::MAX as u64) as usize
    }

    /// Chooses between a value for each traversal.
    pub(crate) fn per_traversal<T>(&self, vectors: T, chunks: T) -> T {
        match self.traversal {
            Traversal::Vectors => vectors,
            Traversal::Chunks => chunks,
        }
    }

    pub(crate) fn scratch<T>(&self, len: usize) -> Handle {
        let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| isize::try_from(bytes).is_ok());
        self.client.empty(bytes.unwrap_or_else(|| {
            panic!("the op needs a buffer of {len} numbers, past this host's addresses; split the tensor")
        }))
    }

    /// Allocates a dense array with parts of type `F`.
    pub(crate) fn array<F: Real>(&self, kind: Kind, shape: Vec<usize>) -> View {
        let handle =
            self.scratch::<F>(shape.iter().fold(kind.parts(), |all, &len| all.saturating_mul(len)));
        View::dense(handle, F::elem_type_native(), kind, shape)
    }
}

/// Launches a kernel with these dimensions, and without CubeCL's bounds checks.
macro_rules! launch {
    ($grid:expr, $dims:expr => $kernel:ident $(::<$generic:ty>)? ($($argument:expr),* $(,)?)) => {{
        $kernel::launch_unchecked $(::<$generic>)? (
            $grid.client, $dims.count.clone(), $dims.dim, $dims.address, $($argument),*
        );
        $grid.finish();
    }};
}
pub(crate) use launch;

/// The item of this unit, which may be past the last one.
#[cube]
pub(crate) fn item(#[comptime] traversal: Traversal) -> usize {
    match traversal {
        Traversal::Vectors => ABSOLUTE_POS,
        // The CPU runtime gives each unit a thread, which loops over the cubes.
        Traversal::Chunks => UNIT_POS as usize * CUBE_COUNT_X as usize + CUBE_POS_X as usize,
    }
}

/// A bit for each unit of the plane for which `condition` holds.
#[cube]
pub(crate) fn ballot(condition: bool) -> u32 {
    plane_ballot(condition).extract(0usize)
}
