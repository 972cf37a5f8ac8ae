! polysoda for Fortran 2008. The types and procedures are those of polysoda.h, events.h and
! cells.h, which describe them; indices in them count from 0. A pointer member takes c_loc of an array
! that has the target attribute, and C's [n_cells][n_states] is Fortran's (n_states, n_cells).
module polysoda
    use, intrinsic :: iso_c_binding
    implicit none
    private :: string_of

    enum, bind(c) ! psoda_status
        enumerator :: PSODA_OK = 0, PSODA_BAD_ARGUMENT, PSODA_BAD_MODEL, PSODA_NO_DEVICE
        enumerator :: PSODA_NO_COMPILER, PSODA_OUT_OF_MEMORY, PSODA_DEVICE_FAULT, PSODA_CANCELLED
    end enum
    enum, bind(c) ! psoda_method
        enumerator :: PSODA_METHOD_AUTO = 0, PSODA_METHOD_LSODA, PSODA_METHOD_ONESTEP
    end enum
    enum, bind(c) ! psoda_device
        enumerator :: PSODA_DEVICE_AUTO = 0, PSODA_DEVICE_CPU, PSODA_DEVICE_CUDA
    end enum
    enum, bind(c) ! psoda_memory
        enumerator :: PSODA_MEMORY_HOST = 0, PSODA_MEMORY_DEVICE
    end enum
    enum, bind(c) ! psoda_storage
        enumerator :: PSODA_STORAGE_DEFAULT = 0, PSODA_STORAGE_AUTO, PSODA_STORAGE_LOCAL
        enumerator :: PSODA_STORAGE_STRIDED
    end enum
    enum, bind(c) ! psoda_ending
        enumerator :: PSODA_NOT_FINISHED = 0, PSODA_SUCCESS, PSODA_NOT_FINITE, PSODA_STEP_TOO_SMALL
        enumerator :: PSODA_NO_PROGRESS, PSODA_STEP_BUDGET, PSODA_ZERO_TOLERANCE, PSODA_TOO_PRECISE
        enumerator :: PSODA_MODEL_FAILED, PSODA_BAD_PIVOTS, PSODA_CHATTERING, PSODA_NEGATIVE_STATE
        enumerator :: PSODA_STOPPED_AT_ROOT, PSODA_STEADY, PSODA_PAUSED, PSODA_BAD_CELL
    end enum
    enum, bind(c) ! psoda_change_kind
        enumerator :: PSODA_NOTHING = 0, PSODA_BREAKPOINT, PSODA_BOLUS, PSODA_INFUSION
        enumerator :: PSODA_SET_STATE, PSODA_SET_PARAM, PSODA_LINEAR_PARAM
    end enum
    enum, bind(c) ! psoda_root_action
        enumerator :: PSODA_ROOT_DEFAULT = 0, PSODA_ROOT_RECORD, PSODA_ROOT_CHANGE, PSODA_ROOT_STOP
        enumerator :: PSODA_ROOT_IGNORE
    end enum

    type, bind(c) :: psoda_change
        real(c_double) :: t = 0
        integer(c_int) :: kind = PSODA_NOTHING, index = 0
        real(c_double) :: value = 0, duration = 0, period = 0
        integer(c_long_long) :: count = 0
    end type

    type, bind(c) :: psoda_root_rule
        integer(c_int) :: action = PSODA_ROOT_DEFAULT, direction = 0, at_start = 0
    end type

    type, bind(c) :: psoda_event
        real(c_double) :: t = 0
        integer(c_int) :: root = 0, direction = 0
    end type

    type, bind(c) :: psoda_summary
        real(c_double) :: integral = 0, min = 0, t_min = 0, max = 0, t_max = 0
    end type

    type, bind(c) :: psoda_error
        integer(c_int) :: status = PSODA_OK
        character(kind=c_char) :: message(2048) = c_null_char
    end type

    type, bind(c) :: psoda_outcome
        real(c_double) :: t_reached = 0
        integer(c_int) :: steps = 0, rejections = 0, rhs_calls = 0, jacobians = 0, switches = 0
        integer(c_signed_char) :: ending = 0, method = 0, stiff = 0, retried = 0
    end type

    type, bind(c) :: psoda_hint
        real(c_float) :: step = 0
        integer(c_short) :: marks(2) = 0
    end type

    type, bind(c) :: psoda_model_options
        integer(c_int) :: n_states = 0, n_params = 0, n_roots = 0, n_observables = 0
        type(c_ptr) :: file_name = c_null_ptr
        integer(c_int) :: storage = PSODA_STORAGE_DEFAULT
        logical(c_bool) :: opaque = .false., autonomous = .false., banded = .false.
        integer(c_int) :: lower = 0, upper = 0
        type(c_ptr) :: pattern = c_null_ptr
        integer(c_size_t) :: n_pattern = 0
        logical(c_bool) :: any_size = .false.
        type(c_ptr) :: user_data = c_null_ptr
    end type

    type, bind(c) :: psoda_options
        integer(c_int) :: method = PSODA_METHOD_AUTO
        real(c_double) :: rtol = 0, atol = 0
        type(c_ptr) :: rtols = c_null_ptr, atols = c_null_ptr
        real(c_double) :: first_step = 0, min_step = 0, max_step = 0
        integer(c_int) :: max_adams_order = 0, max_bdf_order = 0
        integer(c_long) :: max_steps = 0
        type(c_ptr) :: root_rules = c_null_ptr, nonnegative = c_null_ptr
        integer(c_size_t) :: n_nonnegative = 0
        real(c_double) :: steady_time = 0
        type(c_funptr) :: progress = c_null_funptr
        type(c_ptr) :: progress_data = c_null_ptr
    end type

    type, bind(c) :: psoda_solver_options
        integer(c_int) :: device = PSODA_DEVICE_AUTO, cuda_index = 0, threads = 0
        integer(c_size_t) :: memory_limit = 0
        integer(c_long) :: launch_attempts = 0
    end type

    type, bind(c) :: psoda_inputs
        type(c_ptr) :: y0 = c_null_ptr, params = c_null_ptr, t0 = c_null_ptr, times = c_null_ptr
        type(c_ptr) :: schedule = c_null_ptr
        integer(c_size_t) :: n_changes = 0
    end type

    type, bind(c) :: psoda_batch
        integer(c_size_t) :: n_systems = 0, n_times = 0
        type(psoda_inputs) :: shared = psoda_inputs(), per_system = psoda_inputs()
        type(c_ptr) :: y = c_null_ptr, outcomes = c_null_ptr
        type(c_ptr) :: time_counts = c_null_ptr, columns = c_null_ptr
        integer(c_size_t) :: n_columns = 0
        type(c_ptr) :: final_y = c_null_ptr, summarised = c_null_ptr
        integer(c_size_t) :: n_summarised = 0
        type(c_ptr) :: summaries = c_null_ptr, event_counts = c_null_ptr
        integer(c_size_t) :: max_events = 0
        type(c_ptr) :: events = c_null_ptr, event_y = c_null_ptr
        integer(c_int) :: memory = PSODA_MEMORY_HOST
        type(c_ptr) :: stream = c_null_ptr
    end type

    type, bind(c) :: psoda_stepper_options
        integer(c_size_t) :: max_cells = 0
        integer(c_int) :: memory = PSODA_MEMORY_HOST, cuda_index = 0, threads = 0
        integer(c_long) :: launch_attempts = 0
        logical(c_bool) :: callers_scratch = .false., pauses = .false.
    end type

    type, bind(c) :: psoda_strides
        integer(c_intptr_t) :: cell = 0, value = 0
    end type

    type, bind(c) :: psoda_pause
        type(c_ptr) :: records = c_null_ptr
        integer(c_int) :: attempts = 0
        logical(c_bool) :: at_time = .false., resume = .false.
        real(c_double) :: t = 0
    end type

    type, bind(c) :: psoda_cells
        integer(c_size_t) :: n_cells = 0
        type(c_ptr) :: y = c_null_ptr
        type(psoda_strides) :: y_strides = psoda_strides()
        type(c_ptr) :: params = c_null_ptr
        type(psoda_strides) :: param_strides = psoda_strides()
        type(c_ptr) :: outcomes = c_null_ptr, active = c_null_ptr, hints = c_null_ptr
        type(c_ptr) :: sizes = c_null_ptr, times = c_null_ptr
        integer(c_intptr_t) :: time_stride = 0
        type(c_ptr) :: reached = c_null_ptr, scratch = c_null_ptr
        type(psoda_pause) :: pause = psoda_pause()
    end type

    type, bind(c) :: psoda_cell_counts
        integer(c_int) :: failed = 0, paused = 0
    end type

    ! What psoda_stepper_describe points to; see c_f_pointer.
    type, bind(c) :: psoda_stepper_info
        type(c_ptr) :: device_name
        integer(c_int) :: method
        integer(c_size_t) :: scratch_bytes, record_length
        type(c_ptr) :: counts
        logical(c_bool) :: short_launches
    end type

    ! Several threads call these at once, so make them recursive and give them no saved variables.
    abstract interface
        integer(c_int) function psoda_rhs_function(n, t, y, p, f, user_data) bind(c)
            import
            integer(c_int), value :: n
            real(c_double), value :: t
            real(c_double), intent(in) :: y(n), p(*)
            real(c_double), intent(out) :: f(n)
            type(c_ptr), value :: user_data
        end function

        ! dfdy(j, i) is the derivative of f(i) by y(j): the transpose of the usual Fortran order.
        subroutine psoda_jacobian_function(n, t, y, p, dfdy, dfdt, user_data) bind(c)
            import
            integer(c_int), value :: n
            real(c_double), value :: t
            real(c_double), intent(in) :: y(n), p(*)
            real(c_double), intent(inout) :: dfdy(n, n), dfdt(n)
            type(c_ptr), value :: user_data
        end subroutine
    end interface

    ! Each is written out: through a shared abstract interface, gfortran 12 loses the value attribute.
    ! A type that holds pointers has no intent(in), or gfortran takes what they point to as unchanged.
    interface
        subroutine psoda_model_free(model) bind(c)
            import
            type(c_ptr), value :: model
        end subroutine

        subroutine psoda_solver_free(solver) bind(c)
            import
            type(c_ptr), value :: solver
        end subroutine

        subroutine psoda_stepper_free(stepper) bind(c)
            import
            type(c_ptr), value :: stepper
        end subroutine

        integer(c_int) function psoda_model_from_functions(rhs, jacobian, options, model, error) bind(c)
            import
            type(c_funptr), value :: rhs, jacobian
            type(psoda_model_options) :: options
            type(c_ptr), intent(out) :: model
            type(psoda_error), intent(inout) :: error
        end function

        integer(c_int) function psoda_c_model_from_source(source, options, model, error) &
            bind(c, name="psoda_model_from_source")
            import
            character(kind=c_char), intent(in) :: source(*)
            type(psoda_model_options) :: options
            type(c_ptr), intent(out) :: model
            type(psoda_error), intent(inout) :: error
        end function

        integer(c_int) function psoda_solver_create(model, options, solver, error) bind(c)
            import
            type(c_ptr), value :: model
            type(psoda_solver_options), intent(in) :: options
            type(c_ptr), intent(out) :: solver
            type(psoda_error), intent(inout) :: error
        end function

        integer(c_int) function psoda_solve(solver, batch, options, error) bind(c)
            import
            type(c_ptr), value :: solver
            type(psoda_batch) :: batch
            type(psoda_options) :: options
            type(psoda_error), intent(inout) :: error
        end function

        integer(c_int) function psoda_stepper_create(model, setup, options, stepper, error) bind(c)
            import
            type(c_ptr), value :: model
            type(psoda_stepper_options), intent(in) :: setup
            type(psoda_options) :: options
            type(c_ptr), intent(out) :: stepper
            type(psoda_error), intent(inout) :: error
        end function

        integer(c_int) function psoda_advance(stepper, cells, t0, t1, stream, error) bind(c)
            import
            type(c_ptr), value :: stepper, stream
            type(psoda_cells) :: cells
            real(c_double), value :: t0, t1
            type(psoda_error), intent(inout) :: error
        end function

        integer(c_int) function psoda_stepper_wait(stepper, stream, counts, error) bind(c)
            import
            type(c_ptr), value :: stepper, stream
            type(psoda_cell_counts), intent(out) :: counts
            type(psoda_error), intent(inout) :: error
        end function

        type(c_ptr) function psoda_stepper_describe(stepper) bind(c)
            import
            type(c_ptr), value :: stepper
        end function

        integer(c_int) function psoda_gpu_count() bind(c)
            import
        end function

        type(c_ptr) function psoda_c_outcome_message(outcome, text, size) &
            bind(c, name="psoda_outcome_message")
            import
            type(psoda_outcome), intent(in) :: outcome
            character(kind=c_char), intent(out) :: text(*)
            integer(c_size_t), value :: size
        end function
    end interface

contains

    integer(c_int) function psoda_model_from_source(source, options, model, error)
        character(*), intent(in) :: source
        type(psoda_model_options) :: options
        type(c_ptr), intent(out) :: model
        type(psoda_error), intent(inout) :: error
        psoda_model_from_source = &
            psoda_c_model_from_source(source // c_null_char, options, model, error)
    end function

    function psoda_error_message(error) result(message)
        type(psoda_error), intent(in) :: error
        character(:), allocatable :: message
        message = string_of(error%message)
    end function

    function psoda_outcome_message(outcome) result(message)
        type(psoda_outcome), intent(in) :: outcome
        character(:), allocatable :: message
        character(kind=c_char) :: text(512)
        type(c_ptr) :: same_text
        same_text = psoda_c_outcome_message(outcome, text, size(text, kind=c_size_t))
        message = string_of(text)
    end function

    function string_of(letters) result(string)
        character(kind=c_char), intent(in) :: letters(:)
        character(:), allocatable :: string
        allocate (character(findloc(letters, c_null_char, dim=1) - 1) :: string)
        string = transfer(letters, string)
    end function

end module
