extends RefCounted
## Runs any of scangen's kernels on a [RenderingDevice], as its manifest says.
##
## Compile with [code]--target spirv,manifest --manifest-version 2 --split-passes --push-constants[/code].

const Arguments := preload("arguments.gd")
const Buffer := preload("buffer.gd")
const Formulas := preload("formulas.gd")
const Kernel := preload("kernel.gd")
const Pipeline := preload("pipeline.gd")

const OPTIONS := "--target spirv,manifest --manifest-version 2 --split-passes --push-constants"
const GRID_BYTES := 16
## Given this as its length, a kernel takes the one that the preparation left.
const LEN_IS_PREPARED := 0xffffffff

var _device: RenderingDevice
var _capacity: int
var _max_grid: int
var _kernel: Dictionary
var _variant: Dictionary
var _pipelines: Array[Pipeline] = []
var _scratch: Dictionary[String, RID] = {}
# These three serve indirect runs.
var _preparation: Pipeline
var _request: RID
var _grids: RID


## Returns a kernel for up to [param capacity] elements, or else reports why not and returns null.
## Godot doesn't say which [param features] a device has, so name any that you can rely on.
static func create(
	device: RenderingDevice, manifest_path: String, name: String, capacity: int, features: Array[String] = []
) -> Kernel:
	var kernel := Kernel.new()
	kernel._device = device
	kernel._capacity = capacity
	var problem := kernel._load(manifest_path, name, features)
	if problem.is_empty():
		return kernel
	push_error("scangen: %s: %s" % [manifest_path, problem])
	kernel.release()
	return null


## Records a run over [param length] elements, or else reports why not and records nothing.
## [param buffers] and [param numbers] go by their names. No compute or draw list may be open.
func run(buffers: Dictionary, length: int, numbers: Dictionary = {}) -> Error:
	var arguments := Arguments.new(_kernel, _capacity, buffers, length, numbers)
	if _pipelines.is_empty():
		return _refuse("it has been released")
	if not arguments.problem.is_empty():
		return _refuse(arguments.problem)
	for kernel_pass: Dictionary in _variant.passes:
		var groups := Formulas.groups(kernel_pass, arguments.values)
		if groups > 0:
			var rows := ceili(groups / float(_max_grid))
			_device.compute_list_dispatch(_begin(kernel_pass, arguments), ceili(groups / float(rows)), rows, 1)
			_device.compute_list_end()
	return OK


## Does as [method run], with the length that a buffer holds, cut to what the capacity and the buffers allow.
func run_indirect(buffers: Dictionary, length: Buffer, numbers: Dictionary = {}) -> Error:
	var arguments := Arguments.new(_kernel, _capacity, buffers, 0, numbers)
	if _preparation == null:
		return _refuse("it has been released, or wasn't compiled with --indirect")
	if length == null or length.bytes < 4 or length.offset < 0 or length.offset % 4 != 0:
		return _refuse("the length's buffer must start with a whole word")
	if not arguments.problem.is_empty():
		return _refuse(arguments.problem)
	var passes := _prepare(arguments, length)
	arguments.values[Formulas.LEN] = LEN_IS_PREPARED
	for at in passes.size():
		_device.compute_list_dispatch_indirect(_begin(passes[at], arguments), _grids, at * GRID_BYTES)
		_device.compute_list_end()
	return OK


## Frees the shaders and the scratch.
func release() -> void:
	for pipeline: Pipeline in _pipelines + ([_preparation] if _preparation else []):
		pipeline.release()
	for buffer: RID in _scratch.values() + ([_request, _grids] if _preparation else []):
		if buffer.is_valid():
			_device.free_rid(buffer)
	_pipelines.clear()
	_scratch.clear()
	_preparation = null


## Returns what is wrong, if anything.
func _load(manifest_path: String, name: String, features: Array[String]) -> String:
	if _device == null:
		return "there is no RenderingDevice; the Compatibility renderer and --headless have none"
	var json := JSON.new()
	json.parse(FileAccess.get_file_as_string(manifest_path))
	var manifest: Dictionary = json.data if json.data is Dictionary else {}
	if manifest.get("format") != "scangen-manifest" or manifest.get("version") != 2:
		return "this isn't a version 2 manifest; compile with " + OPTIONS
	var named: Array = manifest.kernels.filter(func(it: Dictionary) -> bool: return it.name == name)
	if named.is_empty():
		return "there is no kernel `%s`" % name
	_kernel = named[0]
	_max_grid = int(manifest.max_grid)
	var suitable: Array = _kernel.variants.filter(_suits.bind(features))
	var most: int = _kernel.variants.map(func(it: Dictionary) -> int: return int(it.max_capacity)).max()
	if _capacity > most:
		return "`%s` has a capacity of at most %d, not %d" % [name, most, _capacity]
	if suitable.is_empty() or not _kernel.block.push_constants:
		var message := "no variant of `%s` suits this device, the features %s and the capacity %d; compile with %s"
		return message % [name, features, _capacity, OPTIONS]
	_variant = suitable[0]
	return _create_objects(manifest_path.get_base_dir(), manifest.preparation)


func _suits(variant: Dictionary, features: Array[String]) -> bool:
	var needs: Dictionary = variant.needs
	return (
		not Pipeline.file_of(variant.entry_points[0]).is_empty()
		and needs.features.all(func(feature: String) -> bool: return feature in features)
		and needs.workgroup_threads <= _device.limit_get(RenderingDevice.LIMIT_MAX_COMPUTE_WORKGROUP_INVOCATIONS)
		and needs.workgroup_threads <= _device.limit_get(RenderingDevice.LIMIT_MAX_COMPUTE_WORKGROUP_SIZE_X)
		and needs.workgroup_bytes <= _device.limit_get(RenderingDevice.LIMIT_MAX_COMPUTE_SHARED_MEMORY_SIZE)
		and variant.vendor in ["", _device.get_device_vendor_name().to_lower()]
		and variant.min_capacity <= _capacity
		and _capacity <= variant.max_capacity
	)


func _create_objects(folder: String, preparation: Dictionary) -> String:
	if not preparation.files.is_empty():
		var passes: int = _variant.passes.size()
		_preparation = Pipeline.new(_device, folder, preparation)
		_request = Buffer.zeroed(_device, 4 * (4 + 5 * passes)).rid
		_grids = Buffer.zeroed(_device, GRID_BYTES * passes, RenderingDevice.STORAGE_BUFFER_USAGE_DISPATCH_INDIRECT).rid
		if not _preparation.is_valid():
			return "couldn't load " + Pipeline.file_of(preparation)
	for entry_point: Dictionary in _variant.entry_points:
		_pipelines.append(Pipeline.new(_device, folder, entry_point))
		if not _pipelines[-1].is_valid():
			return "couldn't load " + Pipeline.file_of(entry_point)
	var largest: PackedInt64Array = []
	for parameter: Dictionary in _kernel.parameters:
		var by_origin := {"length": _capacity, "amount": _capacity, "argument": 1}
		largest.append(by_origin.get(parameter.origin, int(parameter.initial)))
	for buffer: Dictionary in _variant.scratch:
		_scratch[buffer.name] = Buffer.zeroed(_device, Formulas.bytes(buffer.size, largest)).rid
		if not _scratch[buffer.name].is_valid():
			return "couldn't create the buffer `%s`" % buffer.name
	return ""


## Records the preparation of an indirect run, and returns the passes that it sizes.
func _prepare(arguments: Arguments, length: Buffer) -> Array[Dictionary]:
	var values := arguments.values.duplicate()
	values[Formulas.LEN] = _capacity
	for at in arguments.buffers.size():
		values[Formulas.LEN] = Formulas.longest(_kernel.buffers[at].size, arguments.buffers[at].bytes, values)
	var passes: Array[Dictionary] = []
	var rules: PackedInt32Array = []
	for kernel_pass: Dictionary in _variant.passes:
		var rule := Formulas.rule(kernel_pass, values)
		if not rule.is_empty():
			passes.append(kernel_pass)
			rules.append_array(rule)
	var start: PackedInt32Array = [length.offset >> 2, values[Formulas.LEN], 1, passes.size()]
	var request := (start + rules).to_byte_array()
	_device.buffer_update(_request, 0, request.size(), request)
	var list := _preparation.begin([length.rid, _request, _scratch["prepared_len"], _grids], [])
	_device.compute_list_dispatch(list, 1, 1, 1)
	_device.compute_list_end()
	return passes


func _begin(kernel_pass: Dictionary, arguments: Arguments) -> int:
	var all := arguments.buffers.map(func(it: Buffer) -> RID: return it.rid) + _scratch.values()
	var bound: Array[RID] = []
	for at: int in kernel_pass.buffers:
		bound.append(all[at])
	var block := PackedByteArray()
	block.resize(int(_kernel.block.bytes))
	for at in arguments.values.size():
		var is_step: bool = _kernel.parameters[at].origin == "step"
		block.encode_u32(4 * at, int(kernel_pass.step) if is_step else arguments.values[at])
	return _pipelines[int(kernel_pass.entry_point)].begin(bound, block)


func _refuse(problem: String) -> Error:
	push_error("scangen: can't run `%s`: %s" % [_kernel.name, problem])
	return ERR_INVALID_PARAMETER
