#include "enum_quda_fortran.h"

module clover_checks
  use host
  implicit none
  real(8), parameter :: kappa = 0.09d0
  external :: mat_quda, mat_dag_mat_quda

contains

  function packed(a) result(array)
    complex(8), intent(in) :: a(12,12,volume)
    complex(8), allocatable :: array(:)
    complex(8) :: numbers(36,volume)
    integer :: n, k, i, j
    do n = 1, volume
      numbers(:,n) = [((cmplx(real(a(i,i,n)), real(a(i+1,i+1,n)), 8), i = k + 1, k + 5, 2), &
                       ((a(i,j,n), i = j + 1, k + 6), j = k + 1, k + 5), k = 0, 6, 6)]
    end do
    array = stored(laid_out(numbers, both, untouched, 0))
  end function

  subroutine check_clover()
    complex(8) :: u(3,3,4,volume), a(12,12,volume), inverse(12,12,volume), v(12,volume)
    complex(8), allocatable :: term(:), inverse_term(:)
    real(8) :: log_determinant(2)
    u = random_links()
    v = random_vector(12)
    call load_gauge_quda(matrices(u), g)
    p%dslash_type = QUDA_CLOVER_WILSON_DSLASH
    p%inv_type = QUDA_BICGSTAB_INVERTER
    p%kappa = kappa
    p%clover_csw = 1.4d0
    p%clover_order = QUDA_PACKED_CLOVER_ORDER
    p%clover_cpu_prec = bytes
    a = clover_term(u, kappa * p%clover_csw)
    inverse = a
    call invert_sites(inverse, log_determinant)
    p%compute_clover = 1
    p%return_clover = 1
    p%return_clover_inverse = 1
    term = blank_like(packed(a))
    inverse_term = term
    call load_clover_quda(term, inverse_term, p)
    call expect_same('the computed term', term, packed(a))
    call expect_same('its inverse', inverse_term, packed(inverse))
    call expect_near('its log-determinant', p%trlogA + volume, log_determinant + volume)
    call free_clover_quda()

    a = clover_term(random_links(), 0.1d0)
    inverse = a
    call invert_sites(inverse, log_determinant)
    p%compute_clover = 0
    p%return_clover = 0
    call load_clover_quda(packed(a), inverse_term, p)
    call expect_same('the inverse of a given term', inverse_term, packed(inverse))
    call check_site_term(v, at_sites(a, v), at_sites(inverse, v))
    call check_operators(u, a, inverse, v)
    p%dslash_type = QUDA_WILSON_DSLASH
    a = clover_term(u, 0d0)
    call check_operators(u, a, a, v)
    call check_orders(v, wilson_hop(u, v, 1))
  end subroutine

  subroutine check_site_term(v, av, inverse_v)
    complex(8), intent(in), dimension(12,volume) :: v, av, inverse_v
    complex(8), allocatable :: out(:)
    out = blank_like(wanted(v, 0))
    call clover_quda(out, given(v, 0), p, 0, 0)
    call expect_same('the term on a vector', out, wanted(av, 0))
    call clover_quda(out, given(v, 1), p, 1, 1)
    call expect_same('the inverse on a vector', out, wanted(inverse_v, 1))
  end subroutine

  subroutine check_operators(u, a, inverse, v)
    complex(8), intent(in) :: u(3,3,4,volume), a(12,12,volume), inverse(12,12,volume), v(12,volume)
    complex(8), dimension(12,volume) :: mv, sv
    real(8) :: full, half
    integer :: way, sites, normalisation
    do normalisation = QUDA_KAPPA_NORMALIZATION, QUDA_ASYMMETRIC_MASS_NORMALIZATION
      p%mass_normalization = normalisation
      full = merge(1d0, 2 * kappa, normalisation == QUDA_KAPPA_NORMALIZATION)
      half = merge(full**2, full, normalisation == QUDA_MASS_NORMALIZATION)
      sites = mod(normalisation, 2)
      p%dagger = sites
      way = (-1)**p%dagger
      call expect_hop('the Wilson hop', v, sites, at_sites(inverse, wilson_hop(u, v, way)))
      p%solution_type = QUDA_MAT_SOLUTION
      mv = at_sites(a, v) - kappa * wilson_hop(u, v, way)
      call expect_product('the Wilson M', mat_quda, full * v, both, mv)
      call expect_product('the Wilson M^+ M', mat_dag_mat_quda, full**2 * v, both, &
                          at_sites(a, mv) - kappa * wilson_hop(u, mv, -way))
      call expect_solution('a Wilson solve', mv / full, both, v)
      p%solution_type = QUDA_MATPC_SOLUTION
      p%matpc_type = sites
      sv = schur(v)
      if (way > 0) call expect_product('symmetric', mat_quda, half * v, sites, at_sites(inverse, sv))
      if (way < 0) call expect_product('its adjoint', mat_quda, half * v, sites, schur(at_sites(inverse, v)))
      if (p%dslash_type /= QUDA_WILSON_DSLASH) p%matpc_type = QUDA_MATPC_EVEN_EVEN_ASYMMETRIC + sites
      call expect_product('asymmetric', mat_quda, half * v, sites, sv)
      p%compute_action = 1
      call expect_solution('a solve on one parity', sv / half, sites, v)
      call expect_near('its action', p%action(:1), [real(sum(conjg(on(sites, sv)) * v))])
    end do
  contains
    function schur(x)
      complex(8), intent(in) :: x(12,volume)
      complex(8) :: schur(12,volume)
      schur = at_sites(a, x) - kappa**2 * wilson_hop(u, at_sites(inverse, wilson_hop(u, x, way)), way)
    end function
  end subroutine

  subroutine check_orders(v, dv)
    complex(8), intent(in), dimension(12,volume) :: v, dv
    integer, parameter :: spin_fastest(12) = [1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12]
    p%gamma_basis = QUDA_UKQCD_GAMMA_BASIS
    call expect_hop('the UKQCD basis', ukqcd(v), 0, ukqcd(dv))
    if (pad > 0) return
    p%gamma_basis = QUDA_DEGRAND_ROSSI_GAMMA_BASIS
    p%dirac_order = QUDA_QDP_DIRAC_ORDER
    call expect_hop('spin inside colour', v(spin_fastest,:), 1, dv(spin_fastest,:))
  end subroutine

  function ukqcd(v) result(w)
    complex(8), intent(in) :: v(12,volume)
    complex(8) :: w(12,volume)
    w(1:3,:) = v(4:6,:) + v(10:12,:)
    w(4:6,:) = -v(1:3,:) - v(7:9,:)
    w(7:9,:) = v(4:6,:) - v(10:12,:)
    w(10:12,:) = v(7:9,:) - v(1:3,:)
    w = w / sqrt(2d0)
  end function
end module
