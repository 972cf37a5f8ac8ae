! The module's types have C's sizes, and its calls work: source, a batch, a Jacobian, events, errors.
module decay
    use polysoda
    implicit none
    interface
        integer(c_size_t) function c_fact(k) bind(c)
            import
            integer(c_int), value :: k
        end function
    end interface
contains
    ! A fast parent and its slow daughter.
    recursive integer(c_int) function chain(n, t, y, p, f, user_data) bind(c)
        integer(c_int), value :: n
        real(c_double), value :: t
        real(c_double), intent(in) :: y(n), p(*)
        real(c_double), intent(out) :: f(n)
        type(c_ptr), value :: user_data
        real(c_double), pointer :: rate
        call c_f_pointer(user_data, rate)
        f = [-rate*y(1), rate*y(1) - y(2)]
        chain = 0
    end function

    recursive subroutine chain_jacobian(n, t, y, p, dfdy, dfdt, user_data) bind(c)
        integer(c_int), value :: n
        real(c_double), value :: t
        real(c_double), intent(in) :: y(n), p(*)
        real(c_double), intent(inout) :: dfdy(n, n), dfdt(n)
        type(c_ptr), value :: user_data
        real(c_double), pointer :: rate
        call c_f_pointer(user_data, rate)
        dfdy(1, 1) = -rate
        dfdy(:, 2) = [rate, -1d0]
    end subroutine
end module

program fortran_module
    use decay
    implicit none
    type(psoda_error) :: error
    type(c_ptr) :: model, solver, stepper
    real(c_double), target :: y0(2) = [1, 0], times(2) = [1, 2], y(2, 2), rate = 1d6
    type(psoda_outcome), target :: outcome
    type(psoda_stepper_info), pointer :: info
    type(psoda_stepper_info) :: any_info
    procedure(psoda_rhs_function), pointer :: rhs
    procedure(psoda_jacobian_function), pointer :: jacobian
    integer :: k

    if (any([(c_fact(k), k=1, 23)] /= [integer(c_size_t) :: &
        c_sizeof(psoda_error()), &
        c_sizeof(psoda_outcome()), &
        c_sizeof(psoda_hint()), &
        c_sizeof(psoda_model_options()), &
        c_sizeof(psoda_options()), &
        c_sizeof(psoda_solver_options()), &
        c_sizeof(psoda_inputs()), &
        c_sizeof(psoda_batch()), &
        c_sizeof(psoda_stepper_options()), &
        c_sizeof(psoda_strides()), &
        c_sizeof(psoda_pause()), &
        c_sizeof(psoda_cells()), &
        c_sizeof(psoda_cell_counts()), &
        c_sizeof(any_info), &
        c_sizeof(psoda_change()), &
        c_sizeof(psoda_root_rule()), &
        c_sizeof(psoda_event()), &
        c_sizeof(psoda_summary()), PSODA_LINEAR_PARAM, PSODA_ROOT_IGNORE, &
        PSODA_CANCELLED, PSODA_BAD_CELL, PSODA_STORAGE_STRIDED])) error stop "sizes"

    if (psoda_model_from_source("int x;", psoda_model_options(n_states=1), model, error) &
        /= PSODA_BAD_MODEL) error stop "a source without rhs"
    if (index(psoda_error_message(error), "does not define void rhs") == 0) error stop "the message"

    rhs => chain
    jacobian => chain_jacobian
    call require(psoda_model_from_functions(c_funloc(rhs), c_funloc(jacobian), &
                 psoda_model_options(n_states=2, user_data=c_loc(rate)), model, error))
    call require(psoda_solver_create(model, psoda_solver_options(threads=1), solver, error))
    call require(psoda_solve(solver, psoda_batch(n_systems=1, n_times=2, y=c_loc(y), &
                 shared=psoda_inputs(y0=c_loc(y0), times=c_loc(times)), outcomes=c_loc(outcome)), &
                 psoda_options(method=PSODA_METHOD_ONESTEP, max_steps=200), error))
    if (outcome%ending /= PSODA_SUCCESS .or. outcome%stiff /= 1) error stop "the outcome"
    if (any(abs(y(2, :) - exp(-times)) > 1d-5)) error stop "the solution"

    call require(psoda_stepper_create(model, psoda_stepper_options(max_cells=1, pauses=.true.), &
                 psoda_options(method=PSODA_METHOD_LSODA), stepper, error))
    call c_f_pointer(psoda_stepper_describe(stepper), info)
    if (info%method /= PSODA_METHOD_LSODA .or. info%record_length < 26) error stop "the description"
    call psoda_stepper_free(stepper)
    call psoda_solver_free(solver)
    call psoda_model_free(model)
    call doses_roots_and_summaries()

contains

    ! A dose of 2 at t = 1 halves in log 2, where a root stops it.
    subroutine doses_roots_and_summaries()
        character(*), parameter :: arguments = "(double t, const double *y, const double *p, double *"
        real(c_double), target :: empty = 0, last = 5, amount
        integer(c_int), target :: quantity = 0
        type(psoda_change), target :: dose = psoda_change(t=1, kind=PSODA_BOLUS, value=2)
        type(psoda_root_rule), target :: rule = psoda_root_rule(PSODA_ROOT_STOP, direction=-1)
        type(psoda_event), target :: event
        type(psoda_summary), target :: summary
        integer(c_int), target :: n_events
        call require(psoda_model_from_source("void rhs"//arguments//"f) { f[0] = -y[0]; }"// &
                     "void roots"//arguments//"g) { g[0] = y[0] - 1; }", &
                     psoda_model_options(n_states=1, n_roots=1), model, error))
        call require(psoda_solver_create(model, psoda_solver_options(), solver, error))
        call require(psoda_solve(solver, psoda_batch(n_systems=1, n_times=1, y=c_loc(amount), &
                     shared=psoda_inputs(y0=c_loc(empty), times=c_loc(last), schedule=c_loc(dose), &
                     n_changes=1), outcomes=c_loc(outcome), summarised=c_loc(quantity), &
                     n_summarised=1, summaries=c_loc(summary), event_counts=c_loc(n_events), &
                     max_events=1, events=c_loc(event)), psoda_options(root_rules=c_loc(rule)), error))
        if (outcome%ending /= PSODA_STOPPED_AT_ROOT .or. event%direction /= -1) error stop "the root"
        if (any(abs([event%t - 1, summary%integral, summary%max, summary%t_max] &
                    - [log(2d0), 1d0, 2d0, 1d0]) > 1d-4)) error stop "the event and the summary"
        call psoda_solver_free(solver)
        call psoda_model_free(model)
    end subroutine

    subroutine require(status)
        integer(c_int), intent(in) :: status
        if (status == PSODA_OK) return
        print "(a)", psoda_error_message(error)
        error stop
    end subroutine

end program
