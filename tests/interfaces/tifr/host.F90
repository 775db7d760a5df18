#include "enum_quda_fortran.h"

! This rank's part of a naive field as TIFR holds it, and comparisons with such arrays. An array is
! complex(8) whatever it holds; in single precision two numbers share each element.
module host
  use naive
  use quda_fortran
  implicit none
  integer, parameter :: both = 2
  complex(8), parameter :: untouched = (77, -99)
  type(quda_gauge_param) :: g
  type(quda_invert_param) :: p
  integer :: grid(4) = 1, rank = 0, local(4), pad = 0, bytes = 8, failures = 0
  real(8) :: host_scale = 1

contains

  ! Puts g and p back to an ordinary staggered request.
  subroutine reset_parameters()
    local = extent / grid
    call new_quda_gauge_param(g)
    g%x = local
    g%link_type = QUDA_WILSON_LINKS
    g%gauge_order = merge(QUDA_TIFR_PADDED_GAUGE_ORDER, QUDA_TIFR_GAUGE_ORDER, pad > 0)
    g%t_boundary = QUDA_ANTI_PERIODIC_T
    g%staggered_phase_type = QUDA_STAGGERED_PHASE_TIFR
    g%scale = host_scale
    g%cpu_prec = bytes
    g%cuda_prec = bytes
    g%reconstruct = QUDA_RECONSTRUCT_NO
    call new_quda_invert_param(p)
    p%dslash_type = QUDA_STAGGERED_DSLASH
    p%inv_type = QUDA_CG_INVERTER
    p%mass = 0.7d0
    p%tol = rounding()
    p%maxiter = 1000
    p%solution_type = QUDA_MATPC_SOLUTION
    p%solve_type = QUDA_DIRECT_PC_SOLVE
    p%matpc_type = QUDA_MATPC_EVEN_EVEN
    p%dagger = QUDA_DAG_NO
    p%mass_normalization = QUDA_MASS_NORMALIZATION
    p%cpu_prec = bytes
    p%cuda_prec = bytes
    p%dirac_order = merge(QUDA_TIFR_PADDED_DIRAC_ORDER, QUDA_DIRAC_ORDER, pad > 0)
    p%gamma_basis = QUDA_DEGRAND_ROSSI_GAMMA_BASIS
  end subroutine

  real(8) function rounding()
    rounding = merge(1d-13, 2d-7, bytes == 8)
  end function

  complex(8) function not_a_number()
    not_a_number = transfer([-1_8, -1_8], not_a_number)
  end function

  ! v(numbers, X/2, Y, -pad:Z+pad-1, T, parities), flattened.
  function laid_out(v, sites, padding, width) result(flat)
    complex(8), intent(in) :: v(:,:), padding
    integer, intent(in) :: sites, width
    complex(8), allocatable :: flat(:), a(:,:,:,:,:,:)
    integer :: n, mu, x(4), origin(4)
    origin = [(mod(rank / product(grid(:mu-1)), grid(mu)) * local(mu), mu = 1, 4)]
    allocate(a(size(v, 1), 0:local(1)/2-1, 0:local(2)-1, -width:local(3)+width-1, 0:local(4)-1, 0:1))
    a = padding
    do n = 1, volume
      x = coordinate(:,n) - origin
      if (all(x >= 0 .and. x < local)) a(:, x(1) / 2, x(2), x(3), x(4), parity(n)) = v(:,n)
    end do
    if (sites == both) then
      flat = reshape(a, [size(a)])
    else
      flat = reshape(a(:,:,:,:,:,sites), [size(a) / 2])
    end if
  end function

  function stored(numbers) result(array)
    complex(8), intent(in) :: numbers(:)
    complex(8), allocatable :: array(:)
    array = numbers
    if (bytes == 4) array = transfer(cmplx(numbers, kind=4), array)
  end function

  ! An input, whose padding spoils whatever reads it.
  function given(v, sites) result(array)
    complex(8), intent(in) :: v(:,:)
    integer, intent(in) :: sites
    complex(8), allocatable :: array(:)
    array = stored(laid_out(v, sites, not_a_number(), pad))
  end function

  function wanted(v, sites) result(array)
    complex(8), intent(in) :: v(:,:)
    integer, intent(in) :: sites
    complex(8), allocatable :: array(:)
    array = stored(laid_out(v, sites, untouched, pad))
  end function

  function blank_like(model) result(array)
    complex(8), intent(in) :: model(:)
    complex(8), allocatable :: array(:)
    array = stored(spread(untouched, 1, size(model) * 8 / bytes))
  end function

  function matrices(u) result(array)
    complex(8), intent(in) :: u(3,3,4,volume)
    complex(8), allocatable :: array(:)
    integer :: mu
    array = [(wanted(reshape(host_scale * u(:,:,mu,:), [9, volume]), both), mu = 1, 4)]
  end function

  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (holds) return
    failures = failures + 1
    write (0, '(a, ": failed on rank ", i0, ", padding ", i0, ", bytes ", i0)') what, rank, pad, bytes
  end subroutine

  ! Fields are of order one. A solve's error is larger than its residual by the condition number.
  subroutine expect_same(what, got, expected)
    character(*), intent(in) :: what
    complex(8), intent(in) :: got(:), expected(:)
    character(40) :: error
    real(8), allocatable :: errors(:)
    if (bytes == 8) then
      errors = abs(got - expected)
    else
      errors = abs(transfer(got, [(0., 0.)]) - transfer(expected, [(0., 0.)]))
    end if
    write (error, '(" is off by ", es8.2)') maxval(errors)
    call expect(what // trim(error), all(errors < 200 * rounding()))
  end subroutine

  subroutine expect_near(what, got, expected)
    character(*), intent(in) :: what
    real(8), intent(in) :: got(:), expected(:)
    call expect(what, norm2(got - expected) < 20 * rounding() * norm2(expected))
  end subroutine

  ! They come back only through an update.
  subroutine expect_resident_links(what, u)
    character(*), intent(in) :: what
    complex(8), intent(in) :: u(3,3,4,volume)
    complex(8), allocatable :: array(:)
    type(quda_gauge_param) :: fetch
    fetch = g
    fetch%use_resident_gauge = 1
    fetch%make_resident_gauge = 0
    fetch%return_result_gauge = 1
    fetch%use_resident_mom = 0
    array = matrices(0 * u)
    call update_gauge_field_quda(array, matrices(0 * u), 1d0, .false., .true., fetch)
    call expect_same(what, array, matrices(u))
  end subroutine

  ! Loads random links, phases them as g says, and returns them with their phases.
  function load_phased() result(w)
    complex(8) :: w(3,3,4,volume)
    w = random_links()
    call load_gauge_quda(matrices(w), g)
    call apply_staggered_phase_quda()
    w = phased(w, g%staggered_phase_type, g%t_boundary, g%i_mu)
  end function

  subroutine expect_product(what, routine, v, sites, expected)
    character(*), intent(in) :: what
    external :: routine
    complex(8), intent(in) :: v(:,:), expected(:,:)
    integer, intent(in) :: sites
    complex(8), allocatable :: out(:)
    out = blank_like(wanted(v, sites))
    call routine(out, given(v, sites), p)
    call expect_same(what, out, wanted(expected, sites))
  end subroutine

  subroutine expect_hop(what, v, sites, expected)
    character(*), intent(in) :: what
    complex(8), intent(in) :: v(:,:), expected(:,:)
    integer, intent(in) :: sites
    complex(8), allocatable :: out(:)
    out = blank_like(wanted(v, sites))
    call dslash_quda(out, given(v, 1 - sites), p, sites)
    call expect_same(what, out, wanted(expected, sites))
  end subroutine

  subroutine expect_solution(what, b, sites, x)
    character(*), intent(in) :: what
    complex(8), intent(in) :: b(:,:), x(:,:)
    integer, intent(in) :: sites
    external :: invert_quda
    call expect_product(what, invert_quda, b, sites, x)
    call expect(what // ' reports its residual', p%true_res(1) < p%tol)
  end subroutine
end module
