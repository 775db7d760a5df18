#include "enum_quda_fortran.h"

! Takes a namelist as its argument, such as "task='staggered' lattice=4,2,4,8 grid=1,1,1,2".
program checks
#ifdef USE_MPI
  use mpi
#endif
  use clover_checks
  use dynamics_checks
  implicit none
  character(20) :: task = '', mistake = ''
  character(400) :: line, settings = ''
  integer :: lattice(4) = [6, 2, 4, 4], dev = -1, error
  logical :: with_mpi = .false.
  namelist /request/ task, lattice, grid, dev, with_mpi, pad, bytes, host_scale, mistake, settings
  namelist /parameters/ g, p

  call get_command_argument(1, line)
  line = '&request ' // trim(line) // ' /'
  read (line, request)
#ifdef USE_MPI
  if (with_mpi) call mpi_init(error)
  if (with_mpi) call mpi_comm_rank(mpi_comm_world, rank, error)
#endif
  call comm_set_gridsize(grid)
  call init_quda_device(dev)
  call init_quda_memory()
  call set_kernel_pack_t(1)
  call make_lattice(lattice)
  call reset_parameters()
  select case (task)
  case ('staggered', 'all')
    call check_staggered()
    if (task == 'all') call run(check_clover)
  case ('clover')
    call check_clover()
  case ('lifetime')
    call check_lifetime()
  case ('pion')
    call print_pion()
  case default
    call misuse()
  end select
  call end_quda()
#ifdef USE_MPI
  if (with_mpi) call mpi_finalize(error)
#endif
  if (failures > 0) call exit(3)
  if (rank == 0) print '(a)', 'passed'

contains

  subroutine run(check)
    external :: check
    call reset_parameters()
    call check()
  end subroutine

  subroutine check_staggered()
    call run(check_phases)
    call run(check_operator)
    call run(check_solves)
    call run(check_history)
    call run(check_shifts)
    call run(check_update)
    call run(check_gauge_force)
    call run(check_fermion_force)
    call run(check_residence)
    call expect('the plugins in use', all([is_loaded('staggered'), .not. is_loaded('wilson'), &
                                           .not. is_loaded('clover')]))
  end subroutine

  logical function is_loaded(plugin)
    character(*), intent(in) :: plugin
    integer :: unit
    open (newunit=unit, file='/proc/self/maps', action='read')
    is_loaded = .false.
    do
      read (unit, '(a)', iostat=error) line
      if (error /= 0) exit
      is_loaded = is_loaded .or. index(line, 'quarkline-' // plugin // '.so') > 0
    end do
    close (unit)
  end function

  ! The layout that QUDA's members have, a change of lattice, and a second start.
  subroutine check_lifetime()
    type(quda_gauge_param) :: new_g
    type(quda_invert_param) :: new_p
    character(6000) :: text(2)
    call expect('offsets', all([loc(g%i_mu), loc(g%overwrite_mom), loc(g%gauge_gib)] - loc(g) == [144, 156, 216]))
    call expect('size', loc(p%spinor_gib) - loc(p) == 6192)
    call new_quda_gauge_param(g)
    call new_quda_invert_param(p)
    write (text(1), *) g, p%b_5, p%mass, p%tol_restart, p%split_grid, p%extlib_type, p%distance_pc_t0
    write (text(2), *) new_g, new_p%b_5, new_p%mass, new_p%tol_restart, new_p%split_grid, new_p%extlib_type, -1
    call expect('C and Fortran agree on the defaults', text(1) == text(2))
    call register_pinned_quda(text, 100_8)
    call unregister_pinned_quda(text)
    call run(check_residence)
    call make_lattice([2, 4, 2, 2])
    call run(check_fermion_force)
    call end_quda()
    call init_quda(dev)
    call run(check_residence)
  end subroutine

  ! From links.npy, at mass 0.1. The file's matrices are by rows.
  subroutine print_pion()
    complex(8), allocatable :: u(:,:,:,:), b(:,:), x(:), times(:)
    real(8) :: pion(0:extent(4)-1)
    integer :: unit, colour, t
    integer(8) :: size
    allocate(u(3,3,4,volume), b(3,volume))
    open (newunit=unit, file='links.npy', access='stream', action='read')
    inquire (unit, size=size)
    read (unit, pos=size - 576_8 * volume + 1) u
    call load_gauge_quda(matrices(reshape(u, shape(u), order=[2, 1, 3, 4])), g)
    call apply_staggered_phase_quda()
    p%mass = 0.1d0
    p%solution_type = QUDA_MAT_SOLUTION
    times = wanted(cmplx(spread(coordinate(4,:), 1, 3), kind=8), both)
    pion = 0
    do colour = 1, 3
      b = 0
      b(colour, 1) = 1
      x = wanted(b, both)
      call invert_quda(x, given(b, both), p)
      pion = pion + [(sum(abs(x)**2, nint(real(times)) == t), t = 0, extent(4) - 1)]
    end do
    print '(es24.16)', pion
  end subroutine

  ! Gets everything ready for `task`, and then changes the parameters or makes a named mistake.
  subroutine misuse()
    complex(8) :: w(3,3,4,volume), b(3,volume), x(3,volume,3)
    complex(8), allocatable :: u(:), out(:)
    real(8) :: reals(3)
    w = load_phased()
    u = matrices(w)
    out = u
    call make_shifted_problem(w, 0, b, x)
    p%make_resident_solution = 1
    p%use_resident_solution = 1
    call invert_multishift_quda(out, given(b, 0), p)
    g%use_resident_gauge = merge(1, 0, task == 'force')
    line = '&parameters ' // trim(settings) // ' /'
    read (line, parameters)
    select case (mistake)
    case ('free')
      call free_gauge_quda()
    case ('end')
      call end_quda()
    case ('remove')
      call remove_staggered_phase_quda()
    case ('nan')
      u(1) = not_a_number()
    end select
    select case (task)
    case ('load', 'apply')
      call load_gauge_quda(u, g)
      if (task == 'apply') call apply_staggered_phase_quda()
    case ('remove')
      call remove_staggered_phase_quda()
    case ('invert')
      call invert_quda(out, u, p)
    case ('shifts')
      call invert_multishift_quda(out, u, p)
    case ('force')
      call compute_staggered_force_quda(out, 0.1d0, 2d0, u, u, g, p)
    case ('loops')
      call compute_gauge_force_quda(out, u, 4, reals, 0.1d0, g)
    case ('kinetic')
      call kinetic_quda(reals(1), u, g)
    case ('load_clover')
      call load_clover_quda(u, out, p)
    case default
      error stop 'unknown task'
    end select
  end subroutine
end program
