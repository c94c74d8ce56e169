% Sides are unequal, odd and even, so that a transposed or misplaced result cannot pass.
for shape = {[37 50], [64 21], [1 9], [8 1], [12 15 3]}
  A = rand(shape{1});
  [M, N, ~] = size(A);
  F = fft2(A);
  half = F(1:floor(M / 2) + 1, :, :);
  assert(gpuproc('rfft2', A), half, 1e-10);
  assert(gpuproc('rfft2', single(A)), single(half), 1e-3);

  f = hypot(min(0:M - 1, M:-1:1)' / M, min(0:N - 1, N:-1:1) / N);
  gain = 1 - 1 ./ (1 + ((f .^ 2 - 0.1 * 0.2) ./ (f * (0.2 - 0.1))) .^ 4);
  assert(gpuproc('bandstop', single(A), 0.1, 0.2), single(real(ifft2(F .* gain))), 1e-5);
  bytes = uint8(255 * A);
  assert(double(gpuproc('bandstop', bytes, 0.1, 0.2)), double(uint8(real(ifft2(fft2(bytes) .* gain)))), 1);
  clear gpuproc
end

fail("gpuproc('fft', A)", 'the arguments must be');
fail("gpuproc('rfft2', A * i)", 'must be real');
fail("gpuproc('rfft2', [])", 'not empty');
fail("gpuproc('rfft2', bytes)", 'single or double');
fail("gpuproc('bandstop', A, 0.1, 0.2)", 'A is double');
fail("gpuproc('bandstop', bytes, 0.2, 0.1)", 'low');
disp('all agree');
