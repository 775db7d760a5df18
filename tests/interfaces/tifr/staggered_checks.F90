#include "enum_quda_fortran.h"

module staggered_checks
  use host
  implicit none
  external :: mat_quda, mat_dag_mat_quda

contains

  subroutine check_phases()
    complex(8) :: u(3,3,4,volume), w(3,3,4,volume), v(3,volume)
    real(8) :: plaquette(3)
    integer :: convention
    u = random_links()
    v = random_vector(3)
    do convention = QUDA_STAGGERED_PHASE_MILC, QUDA_STAGGERED_PHASE_TIFR
      g%staggered_phase_type = convention
      g%t_boundary = merge(QUDA_PERIODIC_T, QUDA_ANTI_PERIODIC_T, convention == 1 + mod(pad + 1, 3))
      g%i_mu = 0.37d0 * (convention - 1)
      g%reconstruct = merge(QUDA_RECONSTRUCT_12, QUDA_RECONSTRUCT_NO, convention == 1)
      w = phased(u, convention, g%t_boundary, g%i_mu)
      call load_gauge_quda(matrices(u), g)
      call plaq_quda(plaquette)
      call expect_near('the plaquette', plaquette, plaquettes(u))
      call expect_hop('a hop on bare links', v, 0, hop(u, v))
      call apply_staggered_phase_quda()
      call expect_resident_links('applying phases', w)
      call expect_hop('a hop after applying phases', v, 1, hop(w, v))
      call plaq_quda(plaquette)
      call expect_near('the phased plaquette', plaquette, -plaquettes(u))
      call remove_staggered_phase_quda()
      call expect_resident_links('removing phases', u)
    end do
    g%staggered_phase_applied = 1
    call load_gauge_quda(matrices(w), g)
    call remove_staggered_phase_quda()
    call expect_resident_links('removing the phases that came with the links', u)
    g%use_resident_gauge = 1
    g%i_mu = -0.2d0
    call load_gauge_quda(matrices(0 * u), g)
    call apply_staggered_phase_quda()
    call expect_resident_links('loading again', phased(u, 3, g%t_boundary, g%i_mu))
    call reset_parameters()
    g%staggered_phase_type = QUDA_STAGGERED_PHASE_NO
    call load_gauge_quda(matrices(w), g)
    call expect_hop('a hop with no phase type', v, 0, hop(w, v))
  end subroutine

  subroutine check_operator()
    complex(8) :: w(3,3,4,volume), long(3,3,4,volume)
    complex(8), dimension(3,volume) :: v, dv, av
    real(8) :: two_kappa
    integer :: kind, sites
    g%i_mu = 0.3d0
    w = load_phased()
    v = random_vector(3)
    av = 4 * p%mass**2 * v - hop(w, hop(w, v))
    do kind = 0, 3
      p%dagger = mod(kind, 2)
      p%mass_normalization = merge(QUDA_KAPPA_NORMALIZATION, QUDA_MASS_NORMALIZATION, kind == 1 .or. kind == 2)
      if (kind == 2) p%kappa = 0.8d0
      if (kind == 2 .and. pad == 0) p%dirac_order = QUDA_QDP_DIRAC_ORDER
      two_kappa = merge(1.6d0, 1d0, kind == 3)
      dv = (-1)**p%dagger * hop(w, v)
      p%solution_type = QUDA_MAT_SOLUTION
      call expect_product('M', mat_quda, v, both, (2 * p%mass * v - dv) / two_kappa)
      call expect_product('M^+ M', mat_dag_mat_quda, v, both, av / two_kappa**2)
      p%solution_type = QUDA_MATPC_SOLUTION
      if (p%mass_normalization == QUDA_KAPPA_NORMALIZATION) dv = dv / (2 * p%mass)
      do sites = 0, 1
        p%matpc_type = sites
        call expect_product('A', mat_quda, v, sites, av / two_kappa**2)
        call expect_hop('D', v, sites, dv)
      end do
    end do
    call reset_parameters()
    long = random_momenta() / 10
    g%link_type = QUDA_ASQTAD_FAT_LINKS
    call load_gauge_quda(matrices(0.9d0 * w), g)
    g%link_type = QUDA_ASQTAD_LONG_LINKS
    call load_gauge_quda(matrices(long), g)
    call expect_hop('D beside fat links', v, 0, hop(w, v))
    p%dslash_type = QUDA_ASQTAD_DSLASH
    call expect_hop('the improved D', v, 0, 0.9d0 * hop(w, v) + hop(long, v, 3))
  end subroutine

  subroutine expect_action(what, b, x)
    character(*), intent(in) :: what
    complex(8), intent(in) :: b(:,:), x(:,:)
    call expect_near(what, p%action, [real(sum(conjg(b) * x)), aimag(sum(conjg(b) * x))])
  end subroutine

  subroutine check_solves()
    complex(8) :: w(3,3,4,volume)
    complex(8), dimension(3,volume) :: x, mx, ax
    real(8) :: factor
    integer :: kind
    w = load_phased()
    x = random_vector(3)
    ax = 4 * p%mass**2 * x - hop(w, hop(w, x))
    p%compute_action = 1
    do kind = 0, 2
      p%dagger = kind / 2
      p%matpc_type = mod(kind, 2)
      p%cuda_prec_sloppy = 2**(kind + 1)
      p%solver_normalization = min(kind, 1)
      p%mass_normalization = merge(QUDA_KAPPA_NORMALIZATION, QUDA_MASS_NORMALIZATION, kind == 1)
      factor = merge(2 * p%mass, 1d0, kind == 1)
      mx = 2 * p%mass * x - (-1)**p%dagger * hop(w, x)
      p%solution_type = QUDA_MAT_SOLUTION
      call expect_solution('M x = b', mx / factor, both, x)
      call expect_action('the action of M', mx, x)
      p%solution_type = QUDA_MATDAG_MAT_SOLUTION
      call expect_solution('M^+ M x = b', ax / factor**2, both, x)
      p%solution_type = QUDA_MATPC_SOLUTION
      call expect_solution('A x = b', ax / factor, p%matpc_type, x)
      call expect_action('the action of A', on(p%matpc_type, ax), x)
    end do
    call expect('a solve sets its outputs', p%Ls == 1 .and. p%iter > 5 .and. p%secs > 0 .and. p%gflops > 0)
    call free_sloppy_gauge_quda()
    p%cuda_prec_sloppy = QUDA_HALF_PRECISION
    call expect_solution('a solve without the sloppy links', ax, 0, x)
    call expect_solution('a zero source', 0 * x, 0, 0 * x)
    call check_targets(ax, x)
  end subroutine

  subroutine check_targets(b, x)
    complex(8), intent(in) :: b(3,volume), x(3,volume)
    complex(8), allocatable :: out(:)
    real(8) :: norm
    out = wanted(x, 0)
    p%tol = 1d-4
    p%use_init_guess = QUDA_USE_INIT_GUESS_YES
    call invert_quda(out, given(b, 0), p)
    call expect('a right guess needs no iterations', p%iter == 0)
    p%use_init_guess = QUDA_USE_INIT_GUESS_NO
    p%solver_normalization = QUDA_DEFAULT_NORMALIZATION
    p%residual_type = QUDA_L2_ABSOLUTE_RESIDUAL
    call invert_quda(out, given(b, 0), p)
    norm = p%true_res(1) * norm2(abs(on(0, b)))
    call expect('an absolute target', norm < p%tol .and. norm > p%tol / 10)
    p%residual_type = QUDA_L2_RELATIVE_RESIDUAL + QUDA_HEAVY_QUARK_RESIDUAL
    p%tol_hq = 1d-9
    call invert_quda(out, given(b, 0), p)
    call expect('a heavy-quark target', p%true_res_hq(1) > 0 .and. p%true_res_hq(1) < p%tol_hq)
  end subroutine

  subroutine check_history()
    complex(8) :: w(3,3,4,volume), x(3,volume,3), b(3,volume,3)
    complex(8), allocatable :: out(:)
    integer :: k, sites
    w = load_phased()
    do sites = 1, both
      call reset_parameters()
      p%matpc_type = QUDA_MATPC_ODD_ODD
      if (sites == both) p%solution_type = QUDA_MAT_SOLUTION
      p%chrono_index = 11
      p%chrono_make_resident = 1
      p%chrono_use_resident = 1
      p%chrono_max_dim = 2
      do k = 1, 3
        x(:,:,k) = random_vector(3)
        b(:,:,k) = 2 * p%mass * x(:,:,k) - hop(w, x(:,:,k))
        if (sites /= both) b(:,:,k) = 2 * p%mass * b(:,:,k) + hop(w, b(:,:,k))
        call expect_solution('a solve with a history', b(:,:,k), sites, x(:,:,k))
      end do
      p%tol = 1d-5
      p%chrono_make_resident = 0
      call expect_solution('a combination', im * b(:,:,2) - b(:,:,3), sites, im * x(:,:,2) - x(:,:,3))
      call expect('a combination needs no iterations', p%iter == 0)
      call expect('the oldest is forgotten', .not. remembers(1))
      p%chrono_use_resident = 0
      p%use_resident_chrono = 1
      p%make_resident_chrono = 1
      p%chrono_replace_last = 1
      p%tol = 1d-7
      call expect('a new solution is not yet known', .not. remembers(1))
      p%make_resident_chrono = 0
      p%tol = 1d-5
      call expect('the newest is replaced', all([remembers(1), remembers(2), .not. remembers(3)]))
      call flush_chrono_quda(0)
      call expect('other histories outlive a flush', remembers(2))
      call flush_chrono_quda(merge(-1, 11, sites == both))
      call expect('a flush', .not. remembers(2))
    end do
  contains
    logical function remembers(k)
      integer, intent(in) :: k
      out = wanted(b(:,:,k), sites)
      call invert_quda(out, given(b(:,:,k), sites), p)
      remembers = p%iter == 0
    end function
  end subroutine

  ! x_k is the product of the other two shifted operators on one vector, and b that of all three.
  subroutine make_shifted_problem(w, sites, b, x)
    complex(8), intent(in) :: w(3,3,4,volume)
    integer, intent(in) :: sites
    complex(8), intent(out) :: b(3,volume), x(3,volume,3)
    integer :: k, j
    p%matpc_type = sites
    p%num_offset = 3
    p%offset(:3) = [2.5d0, 9d0, 1.5d0]
    p%residue(:3) = [0.3d0, -1.1d0, 0.7d0]
    p%tol_offset(:3) = rounding()
    x = spread(on(sites, random_vector(3)) / 300, 3, 3)
    do k = 1, 3
      do j = 1, 3
        if (j /= k) x(:,:,k) = p%offset(j) * x(:,:,k) - hop(w, hop(w, x(:,:,k)))
      end do
    end do
    b = p%offset(1) * x(:,:,1) - hop(w, hop(w, x(:,:,1)))
  end subroutine

  subroutine check_shifts()
    complex(8) :: w(3,3,4,volume), b(3,volume), x(3,volume,3)
    complex(8), allocatable :: out(:), expected(:)
    integer :: k, sites
    w = load_phased()
    p%compute_action = 1
    do sites = 0, 1
      call make_shifted_problem(w, sites, b, x)
      if (sites == 1) p%mass_normalization = QUDA_KAPPA_NORMALIZATION
      p%solver_normalization = sites
      p%tol_offset(2) = 0
      expected = [(wanted(x(:,:,k), sites), k = 1, 3)]
      out = blank_like(expected)
      call invert_multishift_quda(out, given(b / sqrt(p%offset(1))**sites, sites), p)
      call expect_same('shifted solutions', out, expected)
      call expect_action('the shifted action', b, 0.3d0 * x(:,:,1) - 1.1d0 * x(:,:,2) + 0.7d0 * x(:,:,3))
      call expect('shifted residuals', all(p%true_res_offset(:3) < [1, 10, 1] * rounding()))
      call expect_near('the mass is overwritten', [p%mass], [sqrt(2.5d0 / 4)])
    end do
    call invert_multishift_quda(out, given(0 * b, 1), p)
    call expect_same('a zero source with shifts', out, [(wanted(0 * b, 1), k = 1, 3)])
  end subroutine
end module
