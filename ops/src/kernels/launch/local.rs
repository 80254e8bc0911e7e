//! Uninitialised local arrays.

use cubecl::frontend::from_raw_parts;
use cubecl::ir::types::ArrayType;
use cubecl::prelude::*;

/// `Array::new` fills its array with zeros, one store for each, over which LLVM takes a minute.
#[cube]
#[allow(unused_variables)]
pub(crate) fn unwritten<T: CubePrimitive>(#[comptime] len: usize) -> Array<T> {
    intrinsic!(|scope| {
        let array = ArrayType::get(scope.ctx(), T::__expand_as_type(scope), len);
        let (start, len) = (0usize.into_expand(scope), len.into_expand(scope));
        from_raw_parts::<T>(scope, scope.create_local_mut(array, None), start, len).expand.into()
    })
}
