//! How items of work are spread over a device's units.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::view::View;
use crate::Real;
use crate::expr::Kind;
use crate::plan::{TEAM_CUBE, Traversal};

/// A device, and how to launch on it.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    /// The device's client.
    pub client: &'a Client,
    /// The shape of its launches.
    pub traversal: Traversal,
    /// The size of its planes, at most 32, if their units may work together.
    pub plane: Option<u32>,
}

/// The arguments that every launch starts with.
pub(crate) struct Launch {
    pub(crate) count: CubeCount,
    pub(crate) dim: CubeDim,
    pub(crate) address: AddressType,
}

impl Launch {
    /// A stride as the kernel's `usize`. A negative one wraps, and so does the sum that it enters.
    pub(crate) fn stride(&self, stride: isize) -> usize {
        match self.address {
            AddressType::U32 => stride as u32 as usize,
            AddressType::U64 => stride as usize,
        }
    }
}

impl Grid<'_> {
    /// Plans at least `items` items, for a kernel whose indices stay below `reach`.
    pub(crate) fn plan(&self, items: usize, reach: usize) -> Launch {
        let units = self.units() as u32;
        match self.traversal {
            Traversal::Vectors => self.spread(items, self.units().min(TEAM_CUBE), reach),
            // With 32-bit indices, LLVM must allow for wrapping and does not vectorise.
            Traversal::Chunks => Launch {
                count: CubeCount::new_1d(items.div_ceil(units as usize) as u32),
                dim: CubeDim::new_1d(units),
                address: AddressType::U64,
            },
        }
    }

    /// [`Self::plan`] on a GPU, with cubes of so many `units`.
    pub(crate) fn spread(&self, items: usize, units: usize, reach: usize) -> Launch {
        let dim = CubeDim::new_1d(units as u32);
        Launch {
            count: cubecl::calculate_cube_count_elemwise(self.client, items, dim),
            dim,
            // The launch is rounded up to whole cubes, whose positions must not wrap.
            address: self.address(reach.max(2 * items)),
        }
    }

    /// The type of indices that stay below `reach`.
    ///
    /// # Panics
    ///
    /// If they need 64 bits, and the device has none, as through WGSL.
    pub(crate) fn address(&self, reach: usize) -> AddressType {
        let address = AddressType::from_len(reach);
        assert!(
            self.client.properties().supports_address(address),
            "the op needs indices up to {reach}, and those of {} end at {}; split the tensor",
            self.client.name(),
            u32::MAX,
        );
        address
    }

    /// The most units of a cube, which on a CPU is the number of cores.
    pub fn units(&self) -> usize {
        self.client.properties().hardware.max_units_per_cube as usize
    }

    /// Chooses between a value for each traversal.
    pub(crate) fn per_traversal<T>(&self, vectors: T, chunks: T) -> T {
        match self.traversal {
            Traversal::Vectors => vectors,
            Traversal::Chunks => chunks,
        }
    }

    /// Allocates room for `len` values of `T`.
    pub(crate) fn scratch<T>(&self, len: usize) -> Handle {
        self.client.empty(len * size_of::<T>())
    }

    /// Allocates a dense array with parts of type `F`.
    pub(crate) fn array<F: Real>(&self, kind: Kind, shape: Vec<usize>) -> View {
        let handle = self.scratch::<F>(kind.parts() * shape.iter().product::<usize>());
        View::dense(handle, F::elem_type_native(), kind, shape)
    }
}

/// Binds a whole buffer. Kernels are told their lengths apart, and never ask the binding.
pub(crate) fn bind(handle: &Handle) -> BufferArg {
    // SAFETY: a length of zero claims no element that the buffer lacks.
    unsafe { BufferArg::from_raw_parts(handle.clone(), 0) }
}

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
