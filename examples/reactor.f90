! Robertson's reactions in a row of cells, with the right-hand side in Fortran. The cells are
! advanced in place, ten time units at a time, as a flow code would between its own steps.
module chemistry
    use polysoda
    implicit none
contains
    recursive integer(c_int) function robertson(n, t, y, p, f, user_data) bind(c)
        integer(c_int), value :: n
        real(c_double), value :: t
        real(c_double), intent(in) :: y(n), p(*)
        real(c_double), intent(out) :: f(n)
        type(c_ptr), value :: user_data
        f(1) = -p(1)*y(1) + 1d4*y(2)*y(3)
        f(3) = 3d7*y(2)**2
        f(2) = -f(1) - f(3)
        robertson = 0
    end function
end module

program reactor
    use chemistry
    implicit none
    integer, parameter :: n_cells = 101, n_states = 3
    real(c_double), target :: y(n_cells, n_states), rates(n_cells)
    type(psoda_outcome), target :: outcomes(n_cells)
    type(psoda_hint), target :: hints(n_cells)
    type(psoda_cells) :: cells
    type(psoda_cell_counts) :: counts
    type(psoda_error) :: error
    type(c_ptr) :: model, stepper
    integer :: k

    y = 0
    y(:, 1) = 1
    rates = [(0.04d0*10**((k - 51)/50d0), k=1, n_cells)]
    cells = psoda_cells(n_cells=n_cells, y=c_loc(y), y_strides=psoda_strides(cell=1, value=n_cells), &
                        params=c_loc(rates), outcomes=c_loc(outcomes), hints=c_loc(hints))

    call require(psoda_model_from_functions(c_funloc(robertson), c_null_funptr, &
                                            psoda_model_options(n_states=n_states, n_params=1), model, error))
    call require(psoda_stepper_create(model, psoda_stepper_options(max_cells=n_cells), &
                                      psoda_options(rtol=1d-7, atol=1d-12), stepper, error))
    do k = 0, 3
        call require(psoda_advance(stepper, cells, 10d0*k, 10d0*(k + 1), c_null_ptr, error))
        call require(psoda_stepper_wait(stepper, c_null_ptr, counts, error))
        if (counts%failed > 0) error stop "some cells failed"
    end do
    print "(a, 3f8.5)", "the middle cell has", y(51, :)
    print "(a)", psoda_outcome_message(outcomes(51))
    call psoda_stepper_free(stepper)
    call psoda_model_free(model)

contains

    subroutine require(status)
        integer(c_int), intent(in) :: status
        if (status == PSODA_OK) return
        print "(a)", psoda_error_message(error)
        error stop
    end subroutine

end program
