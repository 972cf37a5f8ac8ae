! The module's types have C's sizes, and its calls work: source, a batch, a Jacobian, and errors.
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

    if (any([(c_fact(k), k=1, 17)] /= [integer(c_size_t) :: &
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
        c_sizeof(any_info), PSODA_CANCELLED, PSODA_BAD_CELL, PSODA_STORAGE_STRIDED])) error stop "sizes"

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

contains

    subroutine require(status)
        integer(c_int), intent(in) :: status
        if (status == PSODA_OK) return
        print "(a)", psoda_error_message(error)
        error stop
    end subroutine

end program
