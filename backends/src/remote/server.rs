//! Running the calls of clients.

use argand_ops::require;
use burn_core::backend::DispatchDevice;
use burn_core::tensor::TensorData;
use burn_ir::{BackendIr, CustomOpIr, HandleContainer};
use burn_router::CustomOpRegistry;

use crate::ComplexOps;
use crate::call::check::OP;
use crate::call::{Call, Primitive};
use crate::extension::{CALL_ID, layouts, store_outputs, take_inputs};
use crate::table::{MAX_RANK, Table};
use crate::wire::{PROFILE_ID, PROFILE_WORDS, decode, to_bytes};

/// A backend that can serve complex tensors: `burn::backend::Cube`, which is every CubeCL runtime,
/// or `burn::backend::Flex`. It needs this crate's feature for the backend. `ComplexOps` is internal.
pub trait ServerBackend: BackendIr<Device: Into<DispatchDevice>> + ComplexOps {}

impl<B: BackendIr<Device: Into<DispatchDevice>> + ComplexOps> ServerBackend for B {}

/// Adds the complex ops to those of a remote server. Clients need the same version of this crate.
///
/// The server checks each op before it runs. A malformed one ends that client's session: the server
/// logs the cause, the client's next read fails, and other sessions go on.
pub fn register_ops<B: ServerBackend>(registry: &mut CustomOpRegistry<B>) {
    // A handler returns nothing. Burn catches its panic, and closes the session.
    registry.register(CALL_ID, |handles, ir, device| {
        if let Err(cause) = serve::<B>(handles, ir, device) {
            panic!("burn-argand refused an op: {cause}");
        }
    });
    registry.register(PROFILE_ID, |handles, ir, device| {
        let ([], [out]) = ir.as_fixed();
        let mut bytes = to_bytes(table::<B>(device).profile());
        bytes.resize(4 * PROFILE_WORDS, 0);
        let words =
            TensorData::new(bytemuck::pod_collect_to_vec::<_, i32>(&bytes), [PROFILE_WORDS]);
        handles.register_int_tensor::<B>(&out.id, B::int_from_data(words, device));
    });
}

fn table<B: ServerBackend>(device: &B::Device) -> &'static Table {
    Table::of_dispatch(&device.clone().into()).expect("the backend has the primitives")
}

fn serve<B: ServerBackend>(
    handles: &mut HandleContainer<B::Handle>,
    ir: &CustomOpIr,
    device: &B::Device,
) -> Result<(), String> {
    let (call, table): (Call, _) = (decode(ir)?, table::<B>(device));
    let inputs = take_inputs::<B>(handles, ir);
    // The tensors say what they are. What the operation says of them is the client's word.
    let layouts = layouts(&inputs.0);
    call.check(&layouts, table)?;
    let made = call.outputs(&layouts);
    let expected: Vec<_> = ir.outputs.iter().map(|ir| (ir.shape.clone(), ir.dtype)).collect();
    require!(made == expected, "it gives {made:?}, not {expected:?}");
    for (shape, dtype) in made {
        require!(shape.len() <= MAX_RANK, "a tensor has at most {MAX_RANK} axes, not {shape}");
        table.check_size(OP, &shape, dtype.size()).map_err(|error| error.to_string())?;
    }
    store_outputs(handles, ir, inputs.run(call));
    Ok(())
}
