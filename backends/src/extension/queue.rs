//! The primitives on backends that hand their work to another: Burn's fusion, and its router to a
//! remote server. Each primitive becomes a [`Call`], which is plain data.

/// The items of `ComplexOps`, for a backend with one type of tensor. `$submit` takes a call on a
/// list of those, and returns its results.
macro_rules! as_calls {
    ($submit:path) => {
        fn complex_map(inputs: Tensors<Self>, spec: $crate::MapSpec) -> Tensors<Self> {
            Tensors::floats($submit(Call::Map(spec), inputs.into_any_kind()))
        }

        fn complex_truncate(
            inputs: Tensors<Self>,
            spec: $crate::MapSpec,
            dtype: burn_core::tensor::DType,
        ) -> Tensors<Self> {
            Tensors::of_any_kind($submit(Call::Truncate(spec, dtype), inputs.into_any_kind()))
        }

        fn complex_reduce(inputs: Tensors<Self>, spec: $crate::ReduceSpec) -> Tensors<Self> {
            Tensors::of_any_kind($submit(Call::Reduce(spec), inputs.into_any_kind()))
        }

        fn complex_scan(inputs: Tensors<Self>, spec: $crate::ScanSpec) -> FloatTensor<Self> {
            $submit(Call::Scan(spec), inputs.into_any_kind()).remove(0)
        }

        fn complex_fft(inputs: Tensors<Self>, spec: $crate::FftSpec) -> FloatTensor<Self> {
            $submit(Call::Fft(spec), inputs.into_any_kind()).remove(0)
        }

        fn complex_product(
            left: FloatTensor<Self>,
            right: FloatTensor<Self>,
            spec: $crate::ProductSpec,
        ) -> FloatTensor<Self> {
            $submit(Call::Product(spec), vec![left, right]).remove(0)
        }

        fn complex_solve(
            matrices: FloatTensor<Self>,
            given: FloatTensor<Self>,
            spec: $crate::SolveSpec,
        ) -> FloatTensor<Self> {
            $submit(Call::Solve(spec), vec![matrices, given]).remove(0)
        }

        fn frames(signal: FloatTensor<Self>, hop: usize, size: usize) -> FloatTensor<Self> {
            $submit(Call::Frames { hop, size }, vec![signal]).remove(0)
        }

        fn overlap_add(frames: FloatTensor<Self>, hop: usize, len: usize) -> FloatTensor<Self> {
            $submit(Call::OverlapAdd { hop, len }, vec![frames]).remove(0)
        }

        fn reshape_floats(tensor: FloatTensor<Self>, shape: Vec<usize>) -> FloatTensor<Self> {
            $submit(Call::Reshape(shape), vec![tensor]).remove(0)
        }

        fn reshape_ints(tensor: IntTensor<Self>, shape: Vec<usize>) -> IntTensor<Self> {
            $submit(Call::Reshape(shape), vec![tensor]).remove(0)
        }

        fn complex_cat(pieces: Tensors<Self>, along: $crate::AxisSpec) -> FloatTensor<Self> {
            $submit(Call::Cat(along), pieces.into_any_kind()).remove(0)
        }

        fn complex_split(
            tensor: FloatTensor<Self>,
            sizes: Vec<usize>,
            along: $crate::AxisSpec,
        ) -> Tensors<Self> {
            $crate::extension::views::split::<Self>(tensor, &sizes, along)
        }

        fn complex_assign(
            tensor: FloatTensor<Self>,
            values: FloatTensor<Self>,
            spec: $crate::AssignSpec,
        ) -> FloatTensor<Self> {
            $submit(Call::Assign(spec), vec![tensor, values]).remove(0)
        }

        fn complex_gather(
            tensor: FloatTensor<Self>,
            indices: Tensors<Self>,
            spec: $crate::GatherSpec,
        ) -> FloatTensor<Self> {
            let inputs = [tensor].into_iter().chain(indices.into_any_kind());
            $submit(Call::Gather(spec), inputs.collect()).remove(0)
        }

        fn complex_scatter(
            tensor: FloatTensor<Self>,
            indices: Tensors<Self>,
            values: FloatTensor<Self>,
            spec: $crate::ScatterSpec,
        ) -> FloatTensor<Self> {
            let inputs = [tensor, values].into_iter().chain(indices.into_any_kind());
            $submit(Call::Scatter(spec), inputs.collect()).remove(0)
        }

        fn complex_scatter_history(
            tensor: FloatTensor<Self>,
            indices: IntTensor<Self>,
            values: FloatTensor<Self>,
            spec: $crate::ScatterSpec,
            reverse: bool,
        ) -> FloatTensor<Self> {
            $submit(Call::History { spec, reverse }, vec![tensor, values, indices]).remove(0)
        }

        fn survey_indices(
            indices: IntTensor<Self>,
            bound: usize,
            sample: Option<argand_ops::kernels::index::Sample>,
        ) -> IntTensor<Self> {
            $submit(Call::Survey { bound, sample }, vec![indices]).remove(0)
        }

        fn sort_indices(indices: IntTensor<Self>, bound: usize) -> IntTensor<Self> {
            $submit(Call::Sort { bound }, vec![indices]).remove(0)
        }
    };
}
pub(crate) use as_calls;
