! Two flavours of staggered quarks with the Wilson gauge action, by rational hybrid Monte Carlo,
! through QUDA's Fortran calls alone. docs/tifr.md says how to build and run it.
!
!   H = tr(P^+ P) / 2 - (beta / 3) sum Re tr(plaquette) + phi^+ A^(-1/2) phi,   A = 4 m^2 - D_eo D_oe
!
! Links, momenta and solutions stay in the library for the whole of a trajectory.
#include "enum_quda_fortran.h"

! x^-alpha as a sum of residue / (x + shift), by Gauss-Jacobi quadrature of its integral form.
module rational
  implicit none
  type partial_fractions
    real(8), allocatable :: residue(:), shift(:)
  end type

contains

  ! The relative error between low and high is about 4 exp(-4 terms (low / high)^(1/4)).
  type(partial_fractions) function inverse_power(alpha, low, high, terms) result(r)
    real(8), intent(in) :: alpha, low, high
    integer, intent(in) :: terms
    real(8) :: centre, node, values(0:terms), slope
    integer :: j, newton
    centre = sqrt(low * high)
    allocate(r%residue(terms), r%shift(terms))
    do j = 1, terms
      node = cos(acos(-1d0) * (j - alpha / 2 - 0.25d0) / terms)
      do newton = 1, 10
        call jacobi_polynomials(alpha, node, values, slope)
        node = node - values(terms) / slope
      end do
      r%shift(j) = centre * (1 - node) / (1 + node)
      r%residue(j) = 2 * centre**(1 - alpha) / ((1 + node) * sum(values(:terms-1)**2))
    end do
  end function

  real(8) function worst_error(r, alpha, low, high)
    type(partial_fractions), intent(in) :: r
    real(8), intent(in) :: alpha, low, high
    real(8) :: x(100)
    integer :: k
    x = [(low * (high / low)**(k / 99d0), k = 0, 99)]
    worst_error = maxval([(abs(x(k)**alpha * sum(r%residue / (x(k) + r%shift)) - 1), k = 1, 100)])
  end function

  ! Orthonormal for the weight (1 - x)^-alpha (1 + x)^(alpha - 1). `slope` is the last one's.
  subroutine jacobi_polynomials(alpha, x, values, slope)
    real(8), intent(in) :: alpha, x
    real(8), intent(out) :: values(0:), slope
    real(8) :: now(2), before(2), next(2), b, next_b
    integer :: k
    now = [1, 0]
    before = 0
    b = 0
    values(0) = 1
    do k = 0, ubound(values, 1) - 1
      next_b = sqrt(merge(2, 1, k == 0) * (k + 1 - alpha) * (k + alpha)) / (2 * k + 1)
      next = ((x - (1 - 2 * alpha) / (4 * k**2 - 1)) * now - b * before + [0d0, now(1)]) / next_b
      before = now
      now = next
      b = next_b
      values(k + 1) = now(1)
    end do
    slope = now(2)
  end subroutine
end module

program hmc
#ifdef USE_MPI
  use mpi
#endif
  use quda_fortran
  use rational
  implicit none
  integer :: lattice(4) = 4, grid(4) = 1, trajectories = 20, warm_ups = 5, steps = 30, seed = 1
  real(8) :: beta = 5.3d0, mass = 0.1d0, length = 1, tolerance = 1d-10
  logical :: check = .false.
  namelist /run/ lattice, grid, trajectories, warm_ups, steps, seed, beta, mass, length, &
                 tolerance, check

  type(quda_gauge_param) :: g
  type(quda_invert_param) :: p
  type(partial_fractions) :: action, heat_bath
  complex(8), allocatable :: u(:,:,:,:,:), new_u(:,:,:,:,:), mom(:,:,:,:,:), phi(:,:), x(:,:,:)
  integer :: rank = 0, local(4), half, n
  real(8) :: delta_h, chance, plaquette(3)
  logical :: accepted

  call start()
  do n = 1 - warm_ups, trajectories
    call refresh()
    delta_h = trajectory(steps)
    call random_number(chance)
    accepted = n <= 0 .or. chance < exp(-delta_h)
    if (accepted) u = new_u
    call load(u)
    call plaq_quda(plaquette)
    if (rank == 0 .and. n > 0) print '(a, i6, a, es16.8, a, l2, a, f11.8)', 'trajectory', n, &
      ' delta_H', delta_h, ' accepted', accepted, ' plaquette', -plaquette(1)
  end do
  if (check) call check_integrator()
  call end_quda()
#ifdef USE_MPI
  call mpi_finalize(n)
#endif

contains

  subroutine start()
    character(1000) :: line
    real(8) :: low, high, rate
    integer :: k, terms
    call get_command_argument(1, line)
    line = '&run ' // trim(line) // ' /'
    read (line, run)
    if (any(mod(lattice, 2 * grid) /= 0)) error stop 'each rank needs even extents'
#ifdef USE_MPI
    call mpi_init(k)
    call mpi_comm_rank(mpi_comm_world, rank, k)
#endif
    call comm_set_gridsize(grid)
    call init_quda(-1)
    local = lattice / grid
    half = product(local) / 2
    call set_parameters()
    call random_seed(size=terms)
    call random_seed(put=[(seed + 104729 * k, k = 1, terms)])

    low = 4 * mass**2
    high = low + 64
    rate = 4 * (low / high)**0.25d0
    terms = min(32, ceiling(log(4 / 1d-8) / rate))
    action = inverse_power(0.5d0, low, high, terms)
    heat_bath = inverse_power(0.75d0, low, high, terms)
    if (rank == 0) print '(a, i3, a, es9.2)', 'terms', terms, ' rational_error', &
      max(worst_error(action, 0.5d0, low, high), worst_error(heat_bath, 0.75d0, low, high))

    allocate(u(3,3,half,0:1,4), phi(3,half), x(3,half,terms))
    u = 0
    do k = 1, 3
      u(k,k,:,:,:) = 1
    end do
    new_u = u
    mom = u
    call load(u)
  end subroutine

  subroutine set_parameters()
    call new_quda_gauge_param(g)
    g%x = local
    g%link_type = QUDA_WILSON_LINKS
    g%gauge_order = QUDA_TIFR_GAUGE_ORDER
    g%staggered_phase_type = QUDA_STAGGERED_PHASE_TIFR
    g%t_boundary = QUDA_ANTI_PERIODIC_T
    g%cpu_prec = QUDA_DOUBLE_PRECISION
    g%cuda_prec = QUDA_DOUBLE_PRECISION
    g%reconstruct = QUDA_RECONSTRUCT_NO
    g%make_resident_gauge = 1
    g%make_resident_mom = 1
    g%return_result_gauge = 0
    g%return_result_mom = 0

    call new_quda_invert_param(p)
    p%dslash_type = QUDA_STAGGERED_DSLASH
    p%inv_type = QUDA_CG_INVERTER
    p%solution_type = QUDA_MATPC_SOLUTION
    p%solve_type = QUDA_DIRECT_PC_SOLVE
    p%matpc_type = QUDA_MATPC_EVEN_EVEN
    p%dagger = QUDA_DAG_NO
    p%mass_normalization = QUDA_MASS_NORMALIZATION
    p%kappa = 0.5d0
    p%dirac_order = QUDA_DIRAC_ORDER
    p%cpu_prec = QUDA_DOUBLE_PRECISION
    p%cuda_prec = QUDA_DOUBLE_PRECISION
    p%cuda_prec_sloppy = QUDA_DOUBLE_PRECISION
    p%maxiter = 10000
    p%verbosity = QUDA_SILENT
    p%use_resident_solution = 1
  end subroutine

  ! The resident links keep their phases until they are fetched.
  subroutine load(links)
    complex(8), intent(in) :: links(3,3,half,0:1,4)
    g%use_resident_gauge = 0
    call load_gauge_quda(links, g)
    call apply_staggered_phase_quda()
    g%use_resident_gauge = 1
  end subroutine

  subroutine fetch(links)
    complex(8), intent(out) :: links(3,3,half,0:1,4)
    call remove_staggered_phase_quda()
    g%return_result_gauge = 1
    call move(links, 0d0)
    g%return_result_gauge = 0
    call apply_staggered_phase_quda()
  end subroutine

  subroutine move(links, dt)
    complex(8) :: links(3,3,half,0:1,4)
    real(8), intent(in) :: dt
    call update_gauge_field_quda(links, mom, dt, .false., .true., g)
  end subroutine

  ! Each rank draws the numbers of every site, so that the chain is the same on any grid.
  subroutine refresh()
    complex(8) :: z(39), a(3,3), eta(3,half)
    real(8) :: r(39,2)
    integer :: site, mu, k, c(4), s, parity
    do site = 0, product(lattice) - 1
      call random_number(r)
      c = [(mod(site / product(lattice(:mu-1)), lattice(mu)) &
            - mod(rank / product(grid(:mu-1)), grid(mu)) * local(mu), mu = 1, 4)]
      if (any(c < 0 .or. c >= local)) cycle
      s = 1 + (c(1) + local(1) * (c(2) + local(2) * (c(3) + local(3) * c(4)))) / 2
      parity = mod(sum(c), 2)
      z = sqrt(-log(1 - r(:,1))) * exp(cmplx(0, 2 * acos(-1d0) * r(:,2), 8))
      if (parity == 0) eta(:,s) = z(37:)
      do mu = 1, 4
        a = reshape(z(9*mu-8:9*mu), [3, 3])
        a = (a - conjg(transpose(a))) / sqrt(2d0)
        mom(:,:,s,parity,mu) = a
        do k = 1, 3
          mom(k,k,s,parity,mu) = a(k,k) - (a(1,1) + a(2,2) + a(3,3)) / 3
        end do
      end do
    end do
    ! phi = A^(1/4) eta = A A^(-3/4) eta
    call solve(heat_bath, eta, resident=.false., with_action=.false.)
    eta = reshape(matmul(reshape(x, [3 * half, size(x, 3)]), heat_bath%residue), shape(eta))
    p%mass = mass
    call mat_quda(phi, eta, p)
  end subroutine

  subroutine solve(r, source, resident, with_action)
    type(partial_fractions), intent(in) :: r
    complex(8), intent(in) :: source(3,half)
    logical, intent(in) :: resident, with_action
    p%num_offset = size(r%shift)
    p%offset(:p%num_offset) = 4 * mass**2 + r%shift
    p%residue(:p%num_offset) = r%residue
    p%tol_offset = tolerance
    p%make_resident_solution = merge(1, 0, resident)
    p%compute_action = merge(1, 0, with_action)
    call invert_multishift_quda(x, source, p)
    if (any(p%true_res_offset(:p%num_offset) > tolerance)) error stop 'a solve did not converge'
  end subroutine

  ! Phases turn the sign of the plaquette. The first call of a trajectory hands the momenta over.
  real(8) function energy()
    real(8) :: kinetic, mean(3)
    call kinetic_quda(kinetic, mom, g)
    g%use_resident_mom = 1
    call plaq_quda(mean)
    call solve(action, phi, resident=.true., with_action=.true.)
    energy = kinetic + beta * 6 * product(real(lattice, 8)) * mean(1) + p%action(1)
  end function

  ! Needs the solutions for the present links.
  subroutine kick(dt)
    real(8), intent(in) :: dt
    call compute_staggered_force_quda(mom, dt, 2d0, u, x, g, p)
    call compute_gauge_force_quda(mom, u, 1, [1d0], dt * beta / 3, g)
  end subroutine

  ! Leapfrog from the resident fields, to new_u. Returns delta H.
  real(8) function integrate(count, dt)
    integer, intent(in) :: count
    real(8), intent(in) :: dt
    integer :: step
    integrate = -energy()
    do step = 1, count
      call kick(merge(dt / 2, dt, step == 1))
      call move(new_u, dt)
      call solve(action, phi, resident=.true., with_action=.false.)
    end do
    call kick(dt / 2)
    integrate = integrate + energy()
    call fetch(new_u)
  end function

  real(8) function trajectory(count)
    integer, intent(in) :: count
    g%use_resident_mom = 0
    trajectory = integrate(count, length / count)
  end function

  ! One trajectory there and back, then with steps of a half and a quarter the size.
  subroutine check_integrator()
    real(8) :: there(0:2), back
    integer :: k
    call refresh()
    there(0) = trajectory(steps)
    back = integrate(steps, -length / steps)
    if (rank == 0) print '(a, es10.2, a, es10.2)', 'reversed_H', abs(there(0) + back), &
      ' reversed_links', maxval(abs(new_u - u))
    do k = 1, 2
      call load(u)
      there(k) = trajectory(steps * 2**k)
    end do
    if (rank == 0) print '(a, 3es16.8, a, f8.4)', 'scaling', there, ' last_ratio', there(1) / there(2)
  end subroutine
end program
