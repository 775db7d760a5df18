#include "enum_quda_fortran.h"

module dynamics_checks
  use staggered_checks
  implicit none

contains

  subroutine check_update()
    complex(8), dimension(3,3,4,volume) :: u, mom, junk
    complex(8), allocatable :: array(:)
    real(8) :: kinetic
    integer :: k
    u = random_links()
    mom = random_momenta()
    mom(:,:,1,1) = reshape([im, 0 * im, 0 * im, 0 * im, im, 0 * im, 0 * im, 0 * im, -2 * im], [3, 3])
    mom(:,:,2,1) = reshape([0, -1, 0, 1, 0, 0, 0, 0, 0], [3, 3])
    mom(:,:,3,1) = 0
    junk = mom
    do k = 1, 3
      junk(k,k,:,:) = junk(k,k,:,:) + 5
      junk(k+1:,k,:,:) = not_a_number()
    end do
    array = matrices(u)
    call update_gauge_field_quda(array, matrices(junk), 0.9d0, .false., .true., g)
    call expect_same('the exact update', array, matrices(moved(u, mom, 0.9d0, 30)))
    array = matrices(u)
    call update_gauge_field_quda(array, matrices(junk), 0.9d0, .true., .false., g)
    call expect_same('the series, backward', array, matrices(moved(u, mom, -0.9d0, 8)))
    call kinetic_quda(kinetic, matrices(junk), g)
    call expect_near('the kinetic energy', [kinetic], [sum(abs(mom)**2) / 2 - 16 * volume])
  end subroutine

  subroutine check_gauge_force()
    real(8), parameter :: c(3) = [1.3d0, -0.2d0, 0.11d0], dt = 0.3d0
    complex(8) :: u(3,3,4,volume), mom(3,3,4,volume), f(3,3,4,volume,3), kick(3,3,4,volume)
    complex(8), allocatable :: array(:)
    integer :: kinds
    u = random_links()
    mom = random_momenta()
    f = gauge_forces(u)
    kick = 0
    do kinds = 1, 3
      kick = kick - dt * c(kinds) * f(:,:,:,:,kinds)
      array = matrices(mom)
      call compute_gauge_force_quda(array, matrices(u), kinds, c(:kinds), dt, g)
      call expect_same('the gauge force', array, matrices(mom + kick))
    end do
    g%i_mu = 0.4d0
    g%staggered_phase_applied = 1
    g%overwrite_mom = 1
    g%make_resident_gauge = 1
    g%make_resident_mom = 1
    call compute_gauge_force_quda(array, matrices(phased(u, 3, -1, g%i_mu)), 3, c, dt, g)
    call expect_same('overwriting, on phased links', array, matrices(kick))
    g%staggered_phase_applied = 0
    g%overwrite_mom = 0
    g%use_resident_gauge = 1
    g%use_resident_mom = 1
    array = matrices(mom)
    call compute_gauge_force_quda(array, matrices(0 * u), 3, c, dt, g)
    call expect_same('returning resident momenta', array, matrices(2 * kick))
    call expect_resident_links('the force leaves the phases in', phased(u, 3, -1, g%i_mu))
  end subroutine

  subroutine check_fermion_force()
    real(8), parameter :: dt = 0.3d0, delta = 1.7d0
    complex(8) :: w(3,3,4,volume), mom(3,3,4,volume), f(3,3,4,volume), b(3,volume), x(3,volume,3)
    complex(8), allocatable :: array(:), out(:)
    integer :: sites, k
    g%i_mu = 0.2d0
    w = load_phased()
    mom = random_momenta()
    g%use_resident_gauge = 1
    p%make_resident_solution = 1
    out = blank_like(wanted(b, 0))
    do sites = 0, 1
      call make_shifted_problem(w, sites, b, x)
      p%use_resident_solution = 1
      call invert_multishift_quda(out, given(b, sites), p)
      p%num_offset = 3 - sites
      f = 0
      do k = 1, p%num_offset
        f = f + p%residue(k) * fermion_force(w, x(:,:,k), sites)
      end do
      call expect_force('the force of shifted solutions', f)
      p%dagger = QUDA_DAG_YES
      call expect_force('the force with dagger', -f)
      p%dagger = QUDA_DAG_NO
      p%use_resident_solution = sites
      p%mass = sqrt(p%offset(2) / 4)
      call invert_quda(out, given(b, sites), p)
      p%use_resident_solution = 1
      p%num_offset = 1
      call expect_force('the force of one solution', p%residue(1) * fermion_force(w, x(:,:,2), sites))
    end do
    call expect_same('resident solutions are not written', out, blank_like(out))
  contains
    subroutine expect_force(what, force)
      character(*), intent(in) :: what
      complex(8), intent(in) :: force(3,3,4,volume)
      array = matrices(mom)
      call compute_staggered_force_quda(array, dt, delta, out, out, g, p)
      call expect_same(what, array, matrices(mom + dt * delta * force))
    end subroutine
  end subroutine

  ! After each change to the resident links, every copy and halo of them follows.
  subroutine check_residence()
    complex(8) :: w(3,3,4,volume), mom(3,3,4,volume), x(3,volume)
    complex(8), allocatable :: array(:)
    real(8) :: kinetic
    w = load_phased()
    mom = random_momenta()
    x = random_vector(3)
    p%cuda_prec_sloppy = QUDA_HALF_PRECISION
    call expect_current('at first')
    g%make_resident_mom = 1
    call kinetic_quda(kinetic, matrices(mom), g)
    g%use_resident_mom = 1
    g%use_resident_gauge = 1
    array = matrices(0 * w)
    call update_gauge_field_quda(array, array, 0.2d0, .false., .true., g)
    call expect_same('an update of a copy', array, matrices(moved(w, mom, 0.2d0, 20)))
    call expect_current('after an update that is not kept')
    g%make_resident_gauge = 1
    g%return_result_gauge = 0
    array = matrices(0 * w)
    call update_gauge_field_quda(array, array, 0.4d0, .false., .true., g)
    call expect_same('links that are not returned', array, matrices(0 * w))
    w = moved(w, mom, 0.4d0, 20)
    call expect_current('after an update')
    call remove_staggered_phase_quda()
    w = phased(w, 3, -1, 0d0)
    call expect_current('after removing the phases')
    g%use_resident_gauge = 0
    w = random_links()
    call update_gauge_field_quda(matrices(w), array, 0.1d0, .false., .true., g)
    w = moved(w, mom, 0.1d0, 20)
    call expect_current('after an update of new links')
  contains
    subroutine expect_current(when)
      character(*), intent(in) :: when
      real(8) :: plaquette(3)
      call plaq_quda(plaquette)
      call expect_near('the plaquette ' // when, plaquette, plaquettes(w))
      call expect_solution('a solve ' // when, 4 * p%mass**2 * x - hop(w, hop(w, x)), 0, x)
      call expect('the 16-bit links ' // when, p%iter < 90)
    end subroutine
  end subroutine
end module
