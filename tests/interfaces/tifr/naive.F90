! TIFR's conventions written out directly, on the whole lattice. Nothing here calls the library.
! Links are u(row, column, mu, site), and vectors v(colour + 3 spin, site).
module naive
  implicit none
  complex(8), parameter :: im = (0, 1)
  complex(8), parameter :: one(3,3) = reshape([1, 0, 0, 0, 1, 0, 0, 0, 1], [3, 3])
  integer :: extent(4), volume
  integer, allocatable :: coordinate(:,:), parity(:), next(:,:)

contains

  subroutine make_lattice(extents)
    integer, intent(in) :: extents(4)
    integer :: n, mu, seeds
    extent = extents
    volume = product(extent)
    coordinate = reshape([((mod((n - 1) / product(extent(:mu-1)), extent(mu)), mu = 1, 4), &
                           n = 1, volume)], [4, volume])
    parity = mod(sum(coordinate, 1), 2)
    if (allocated(next)) deallocate(next)
    allocate(next(-4:4, volume))
    do n = 1, volume
      do mu = -4, 4
        next(mu, n) = site_at(coordinate(:, n) + merge(sign(1, mu), 0, [1, 2, 3, 4] == abs(mu)))
      end do
    end do
    call random_seed(size=seeds)
    call random_seed(put=[(7919 * n, n = 1, seeds)])
  end subroutine

  integer function site_at(x)
    integer, intent(in) :: x(4)
    integer :: mu
    site_at = 1 + sum([(modulo(x(mu), extent(mu)) * product(extent(:mu-1)), mu = 1, 4)])
  end function

  function random_vector(numbers) result(v)
    integer, intent(in) :: numbers
    complex(8) :: v(numbers, volume)
    real(8) :: r(numbers, volume, 2)
    call random_number(r)
    v = cmplx(2 * r(:,:,1) - 1, 2 * r(:,:,2) - 1, 8)
  end function

  function adjoint(a)
    complex(8), intent(in) :: a(3,3)
    complex(8) :: adjoint(3,3)
    adjoint = conjg(transpose(a))
  end function

  complex(8) function trace(a)
    complex(8), intent(in) :: a(3,3)
    trace = a(1,1) + a(2,2) + a(3,3)
  end function

  function traceless_antihermitian(a) result(b)
    complex(8), intent(in) :: a(3,3)
    complex(8) :: b(3,3)
    b = (a - adjoint(a)) / 2
    b = b - trace(b) / 3 * one
  end function

  function random_momenta() result(p)
    complex(8) :: p(3,3,4,volume)
    integer :: n, mu
    p = reshape(random_vector(36), shape(p))
    do n = 1, volume
      do mu = 1, 4
        p(:,:,mu,n) = traceless_antihermitian(p(:,:,mu,n))
      end do
    end do
  end function

  ! exp(dt p) u, with the series cut after `order`.
  function moved(u, p, dt, order) result(w)
    complex(8), intent(in) :: u(3,3,4,volume), p(3,3,4,volume)
    real(8), intent(in) :: dt
    integer, intent(in) :: order
    complex(8) :: w(3,3,4,volume), term(3,3)
    integer :: n, mu, k
    w = u
    do n = 1, volume
      do mu = 1, 4
        term = u(:,:,mu,n)
        do k = 1, order
          term = matmul(p(:,:,mu,n), term) * (dt / k)
          w(:,:,mu,n) = w(:,:,mu,n) + term
        end do
      end do
    end do
  end function

  function random_links() result(u)
    complex(8) :: u(3,3,4,volume)
    u = moved(spread(spread(one, 3, 4), 4, volume), random_momenta(), 0.7d0, 25)
  end function

  ! `convention` is 1 for MILC, 2 for Chroma and 3 for TIFR.
  function phased(u, convention, t_boundary, i_mu) result(w)
    complex(8), intent(in) :: u(3,3,4,volume)
    integer, intent(in) :: convention, t_boundary
    real(8), intent(in) :: i_mu
    complex(8) :: w(3,3,4,volume)
    integer :: n, mu, e(4,3)
    do n = 1, volume
      associate (x => coordinate(1,n), y => coordinate(2,n), z => coordinate(3,n), &
                 t => coordinate(4,n))
        e(:,1) = [t, t + x, t + x + y, 0]
        e(:,2) = [1, 1 + x, 1 + x + y, 1 + x + y + z]
        e(:,3) = [1 + y + z + t, z + t, 1 + t, 0]
        do mu = 1, 4
          w(:,:,mu,n) = (-1)**e(mu, convention) * u(:,:,mu,n)
        end do
        w(:,:,4,n) = w(:,:,4,n) * exp(im * acos(-1d0) * i_mu / extent(4))
        if (t == extent(4) - 1) w(:,:,4,n) = t_boundary * w(:,:,4,n)
      end associate
    end do
  end function

  ! Steps are 1 to 4 forward, and -1 to -4 backward.
  function path(u, start, steps) result(a)
    complex(8), intent(in) :: u(3,3,4,volume)
    integer, intent(in) :: start, steps(:)
    complex(8) :: a(3,3), link(3,3)
    integer :: n, k
    a = one
    n = start
    do k = 1, size(steps)
      if (steps(k) > 0) link = u(:,:,steps(k),n)
      n = next(steps(k), n)
      if (steps(k) < 0) link = adjoint(u(:,:,-steps(k),n))
      a = matmul(a, link)
    end do
  end function

  function plaquettes(u) result(mean)
    complex(8), intent(in) :: u(3,3,4,volume)
    real(8) :: mean(3)
    integer :: n, mu, nu
    mean = 0
    do n = 1, volume
      do mu = 2, 4
        do nu = 1, mu - 1
          associate (total => mean(merge(3, 2, mu == 4)))
            total = total + real(trace(path(u, n, [mu, nu, -mu, -nu]))) / (9 * volume)
          end associate
        end do
      end do
    end do
    mean(1) = sum(mean(2:)) / 2
  end function

  ! TA(U times the paths back), for each of the three kinds of loop.
  function gauge_forces(u) result(f)
    complex(8), intent(in) :: u(3,3,4,volume)
    complex(8) :: f(3,3,4,volume,3), s(3,3,3)
    integer :: n, mu, i, j
    do n = 1, volume
      do mu = 1, 4
        s = 0
        do i = -4, 4
          if (i == 0 .or. abs(i) == mu) cycle
          s(:,:,1) = s(:,:,1) + path(u, n, [mu, i, -mu, -i])
          s(:,:,2) = s(:,:,2) + path(u, n, [mu, i, i, -mu, -i, -i]) &
                     + path(u, n, [mu, mu, i, -mu, -mu, -i]) + path(u, n, [mu, i, -mu, -mu, -i, mu])
          do j = -4, 4
            if (all(abs(j) /= [0, mu, abs(i)])) &
              s(:,:,3) = s(:,:,3) + path(u, n, [mu, i, j, -mu, -i, -j])
          end do
        end do
        do i = 1, 3
          f(:,:,mu,n,i) = traceless_antihermitian(s(:,:,i))
        end do
      end do
    end do
  end function

  function on(p, v)
    integer, intent(in) :: p
    complex(8), intent(in) :: v(:,:)
    complex(8) :: on(size(v, 1), volume)
    on = v * spread(merge(1, 0, parity == p), 1, size(v, 1))
  end function

  ! The staggered D, on links that span `reach` sites, or else one.
  function hop(w, v, reach) result(out)
    complex(8), intent(in) :: w(3,3,4,volume), v(3,volume)
    integer, intent(in), optional :: reach
    complex(8) :: out(3,volume)
    integer :: n, mu, m
    out = 0
    do n = 1, volume
      do mu = 1, 4
        m = next(mu, n)
        if (present(reach)) m = site_at(coordinate(:,n) + merge(reach, 0, [1, 2, 3, 4] == mu))
        out(:,n) = out(:,n) + matmul(w(:,:,mu,n), v(:,m))
        out(:,m) = out(:,m) - matmul(adjoint(w(:,:,mu,n)), v(:,n))
      end do
    end do
  end function

  ! For one solution x, which lies on parity p.
  function fermion_force(w, x, p) result(f)
    complex(8), intent(in) :: w(3,3,4,volume), x(3,volume)
    integer, intent(in) :: p
    complex(8) :: f(3,3,4,volume), v(3,volume), outer(3,3)
    integer :: n, mu
    v = x + hop(w, x)
    do n = 1, volume
      do mu = 1, 4
        outer = spread(v(:,next(mu, n)), 2, 3) * spread(conjg(v(:,n)), 1, 3)
        f(:,:,mu,n) = (-1)**(parity(n) + p) * traceless_antihermitian(matmul(w(:,:,mu,n), outer))
      end do
    end do
  end function

  ! DeGrand and Rossi's.
  function gamma_matrix(mu) result(g)
    integer, intent(in) :: mu
    complex(8) :: g(4,4)
    complex(8), parameter :: r = 1
    complex(8), parameter :: entries(4,4) = &
      reshape([im, im, -im, -im, -r, r, r, -r, im, -im, -im, im, r, r, r, r], [4, 4])
    integer :: s
    g = 0
    do s = 1, 4
      g(s, merge(5 - s, 1 + mod(s + 1, 4), mu <= 2)) = entries(s, mu)
    end do
  end function

  function direct_product(spin, colour) result(a)
    complex(8), intent(in) :: spin(4,4), colour(3,3)
    complex(8) :: a(12,12)
    integer :: s, t
    do s = 1, 4
      do t = 1, 4
        a(3*s-2:3*s, 3*t-2:3*t) = spin(s,t) * colour
      end do
    end do
  end function

  ! Wilson's D for `way` 1, and its adjoint for -1.
  function wilson_hop(u, v, way) result(out)
    complex(8), intent(in) :: u(3,3,4,volume), v(12,volume)
    integer, intent(in) :: way
    complex(8) :: out(12,volume), w(3,4)
    integer :: n, mu
    out = 0
    do n = 1, volume
      do mu = -4, 4
        if (mu == 0) cycle
        w = matmul(path(u, n, [mu]), reshape(v(:,next(mu, n)), [3, 4]))
        w = w - way * sign(1, mu) * matmul(w, transpose(gamma_matrix(abs(mu))))
        out(:,n) = out(:,n) + reshape(w, [12])
      end do
    end do
  end function

  function clover_term(u, coefficient) result(a)
    complex(8), intent(in) :: u(3,3,4,volume)
    real(8), intent(in) :: coefficient
    complex(8) :: a(12,12,volume), q(3,3)
    integer :: n, i, j
    do n = 1, volume
      a(:,:,n) = direct_product(matmul(gamma_matrix(1), gamma_matrix(1)), one)
      do j = 2, 4
        do i = 1, j - 1
          q = path(u, n, [i, j, -i, -j]) + path(u, n, [j, -i, -j, i]) &
              + path(u, n, [-i, -j, i, j]) + path(u, n, [-j, i, j, -i])
          a(:,:,n) = a(:,:,n) - coefficient / 8 &
            * direct_product(matmul(gamma_matrix(i), gamma_matrix(j)), q - adjoint(q))
        end do
      end do
    end do
  end function

  function at_sites(a, v) result(out)
    complex(8), intent(in) :: a(12,12,volume), v(12,volume)
    complex(8) :: out(12,volume)
    integer :: n
    do n = 1, volume
      out(:,n) = matmul(a(:,:,n), v(:,n))
    end do
  end function

  ! Gauss-Jordan, in place. The matrices are positive, and need no pivoting.
  subroutine invert_sites(a, log_determinant)
    complex(8), intent(inout) :: a(12,12,volume)
    real(8), intent(out) :: log_determinant(0:1)
    complex(8) :: factor
    integer :: n, i, j
    log_determinant = 0
    do n = 1, volume
      do i = 1, 12
        factor = a(i,i,n)
        log_determinant(parity(n)) = log_determinant(parity(n)) + log(abs(factor))
        a(i,i,n) = 1
        a(i,:,n) = a(i,:,n) / factor
        do j = 1, 12
          if (j == i) cycle
          factor = a(j,i,n)
          a(j,i,n) = 0
          a(j,:,n) = a(j,:,n) - factor * a(i,:,n)
        end do
      end do
    end do
  end subroutine
end module
