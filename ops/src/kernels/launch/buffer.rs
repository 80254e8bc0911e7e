//! A buffer whose number type and vector width are its own, not those of the kernel.
//!
//! That lets one `Sequence` hold real and complex inputs with different alignments, and keeps the
//! storage precision out of the kernels' generics.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::ptx::copy_async;
use crate::scalar::stored::{load_lanes, store_lanes};
use crate::{Complex, Real};

define_scalar!(Stored);
define_size!(Width);

type Vectors = Box<[Vector<Stored, Width>]>;

/// Numbers in global memory. Offsets count numbers, and are multiples of the width.
#[derive(CubeType)]
pub(crate) struct Buffer {
    vectors: Vectors,
    #[cube(comptime)]
    elem: ElemType,
    #[cube(comptime)]
    pub(crate) width: usize,
}

/// What a launch takes for a [`Buffer`].
pub(crate) struct BufferLaunch {
    pub(crate) binding: BufferArg,
    pub(crate) elem: ElemType,
    pub(crate) width: usize,
}

impl BufferLaunch {
    /// What it binds, and from where, unless it is an alias.
    pub(super) fn memory(&self) -> Option<impl PartialEq + use<>> {
        let BufferArg::Handle { handle } = &self.binding else { return None };
        Some((handle.handle.memory.id(), handle.handle.offset_start))
    }
}

/// Makes `Stored` and `Width` mean these, until the next call.
fn define(scope: &Scope, elem: ElemType, width: usize) {
    scope.register_type::<Stored>(elem);
    scope.register_size::<Width>(width);
}

impl LaunchArg for Buffer {
    type RuntimeArg = BufferLaunch;
    type CompilationArg = (BufferCompilationArg, ElemType, usize);

    fn register(arg: BufferLaunch, launcher: &mut KernelLauncher) -> Self::CompilationArg {
        // `Vectors::register` would find the size by building the type, anew for every launch.
        let inplace = match arg.binding {
            BufferArg::Alias { input_pos, .. } => Some(input_pos),
            BufferArg::Handle { .. } => None,
        };
        launcher.register_buffer(arg.binding, arg.elem.size() * arg.width);
        (BufferCompilationArg { inplace }, arg.elem, arg.width)
    }

    fn expand(
        &(ref buffer, elem, width): &Self::CompilationArg,
        builder: &mut KernelBuilder,
    ) -> BufferExpand {
        define(&builder.scope, elem, width);
        BufferExpand { vectors: Vectors::expand(buffer, builder), elem, width }
    }
}

#[cube]
impl Buffer {
    fn define(&self) {
        intrinsic!(|scope| define(scope, self.elem, self.width))
    }

    /// Reads `len` adjacent numbers, a multiple of the width.
    pub(crate) fn read_run<T: Numeric>(
        &self,
        offset: usize,
        #[comptime] len: usize,
    ) -> Sequence<T> {
        self.read_vectors::<T>(offset / comptime!(self.width), len)
    }

    /// [`Self::read_run`] from the vector at `index`.
    pub(crate) fn read_vectors<T: Numeric>(
        &self,
        index: usize,
        #[comptime] len: usize,
    ) -> Sequence<T> {
        self.define();
        let width = comptime!(self.width);
        let mut numbers = Sequence::<T>::new();
        #[unroll]
        for step in 0..comptime!(len / width) {
            let lanes = load_lanes::<Stored, Width, T>(self.vectors[index + step]);
            #[unroll]
            for lane in 0..width {
                numbers.push(lanes[lane]);
            }
        }
        numbers
    }

    /// Starts a copy of `len` numbers from the vector at `index` to a `cell` past `shared`, or of zeros unless they `exist`.
    pub(crate) fn copy_async<F: Real>(
        &self,
        index: usize,
        #[comptime] len: usize,
        shared: &mut Vector<F, Const<2>>,
        cell: usize,
        exist: bool,
    ) {
        self.define();
        comptime!(assert_eq!(self.elem.size(), size_of::<F>(), "a copy converts nothing"));
        let bytes = comptime!(self.width * size_of::<F>());
        #[unroll]
        for step in 0..comptime!(len / self.width) {
            let filled = select(exist, comptime!(bytes as u32), 0u32);
            let offset = cell as u32 * comptime!(2 * size_of::<F>() as u32)
                + comptime!((step * bytes) as u32);
            copy_async::<F, Vector<Stored, Width>>(
                shared,
                offset,
                &self.vectors[index + step],
                filled,
                bytes,
            );
        }
    }

    /// Writes adjacent numbers, a multiple of the width.
    pub(crate) fn write_run<T: Numeric>(&mut self, offset: usize, numbers: &Sequence<T>) {
        self.write_vectors::<T>(offset / comptime!(self.width), numbers);
    }

    /// [`Self::write_run`] from the vector at `index`.
    pub(crate) fn write_vectors<T: Numeric>(&mut self, index: usize, numbers: &Sequence<T>) {
        self.define();
        let width = comptime!(self.width);
        let len = numbers.len();
        #[unroll]
        for step in 0..comptime!(len / width) {
            self.vectors[index + step] =
                store_lanes::<Stored, Width, T>(numbers, comptime!(step * width));
        }
    }

    pub(crate) fn read<F: Real>(&self, offset: usize) -> Complex<F> {
        let parts = self.read_run::<F>(offset, 2usize);
        Complex::<F>::new(parts[0], parts[1])
    }

    /// Reads the complex value at `index`, which counts values, if the width is two.
    pub(crate) fn read_pair<F: Real>(&self, index: usize) -> Complex<F> {
        let parts = self.read_vectors::<F>(index, 2usize);
        Complex::<F>::new(parts[0], parts[1])
    }

    pub(crate) fn write<F: Real>(&mut self, offset: usize, value: Complex<F>) {
        self.write_run::<F>(offset, &value.parts());
    }

    pub(crate) fn write_one<T: Numeric>(&mut self, offset: usize, number: T) {
        let mut numbers = Sequence::<T>::new();
        numbers.push(number);
        self.write_run::<T>(offset, &numbers);
    }

    /// Reads an integer. One that is negative, or not below `bound`, reads as `bound`.
    pub(crate) fn read_index(&self, offset: usize, bound: usize) -> usize {
        if comptime!(self.elem.size() == 8) {
            let index = self.read_run::<u64>(offset, 1usize);
            min(index[0], bound as u64) as usize
        } else if comptime!(self.elem.is_signed_int()) {
            let index = self.read_run::<i32>(offset, 1usize);
            select(index[0] < 0, bound, min(index[0] as usize, bound))
        } else {
            let index = self.read_run::<u32>(offset, 1usize);
            min(index[0] as usize, bound)
        }
    }
}

/// Binds a whole buffer. Kernels get their lengths as arguments, and never ask the binding.
pub(crate) fn bind(handle: &Handle) -> BufferArg {
    // SAFETY: a length of zero claims no element that the buffer lacks.
    unsafe { BufferArg::from_raw_parts(handle.clone(), 0) }
}
