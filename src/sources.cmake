# The library's sources, for the stand-alone build and for the OpenCV module. Paths are relative to this folder.
#   GPUPROC_SOURCES          always built
#   GPUPROC_CUDA_SOURCES     built with CUDA
#   GPUPROC_NO_CUDA_SOURCES  built without it

set(GPUPROC_NO_CUDA_SOURCES gpu/no_cuda.cpp)
set(GPUPROC_CUDA_SOURCES
    gpu/context.cpp gpu/cufft.cpp gpu/device.cpp gpu/driver.cpp gpu/kernel_loading.cpp gpu/limits.cpp
    gpu/memory.cpp gpu/streams.cpp gpu/trial_kernel.cu core/assign.cu core/steps.cu)
set(GPUPROC_SOURCES
    core/array.cpp core/assign.cpp core/buffer.cpp core/device_mat.cpp core/errors.cpp core/executor.cpp
    core/operation.cpp core/pinned_mat.cpp core/plans.cpp core/retry.cpp core/runtime.cpp core/site_choice.cpp
    core/transfer.cpp)

# Spectral pipeline
list(APPEND GPUPROC_SOURCES
    spectral/chirp.cpp spectral/cpu_fft.cpp spectral/fft.cpp spectral/lane_fft.cpp spectral/line_plan.cpp
    spectral/pipeline.cpp spectral/plain_engine.cpp spectral/radices.cpp spectral/tile_plans.cpp
    spectral/transform.cpp)
list(APPEND GPUPROC_CUDA_SOURCES
    spectral/columns.cu spectral/gpu_fft.cpp spectral/rows.cu spectral/steps.cu spectral/tiled_engine.cpp)

# Resize
list(APPEND GPUPROC_SOURCES
    resize/blob.cpp resize/blob_array.cpp resize/cpu.cpp resize/frame_input.cpp resize/geometry.cpp
    resize/pillow_passes.cpp resize/placement.cpp resize/regions.cpp resize/resample.cpp resize/resize.cpp
    resize/video_frame.cpp)
list(APPEND GPUPROC_CUDA_SOURCES resize/general.cu resize/linear8u.cu resize/pillow8u.cu resize/steps.cu)

# Fourier transforms
list(APPEND GPUPROC_SOURCES fourier/fourier.cpp fourier/opencv_forms.cpp)
list(APPEND GPUPROC_CUDA_SOURCES fourier/steps.cu)

# Frequency filters
list(APPEND GPUPROC_SOURCES
    filter/arguments.cpp filter/filter.cpp filter/hole_filling.cpp filter/plan.cpp filter/response.cpp
    filter/periodic/halftone.cpp filter/periodic/notch.cpp filter/periodic/patches.cpp filter/periodic/periodic.cpp
    filter/periodic/probe.cpp filter/periodic/residual.cpp filter/periodic/survey.cpp)
list(APPEND GPUPROC_CUDA_SOURCES filter/steps.cu filter/periodic/steps.cu)

# Stripes
list(APPEND GPUPROC_SOURCES destripe/destripe.cpp destripe/estimator.cpp destripe/slant.cpp)
list(APPEND GPUPROC_CUDA_SOURCES destripe/steps.cu)

# Convolution, template matching and alignment
list(APPEND GPUPROC_SOURCES
    correlation/correlator.cpp correlation/direct_filter.cpp correlation/filter2d.cpp correlation/match.cpp
    correlation/match_plan.cpp correlation/pattern.cpp correlation/phase.cpp)
list(APPEND GPUPROC_CUDA_SOURCES correlation/steps.cu correlation/window_sums.cu)

# Circulant algebra
list(APPEND GPUPROC_SOURCES circulant/circulant.cpp)
list(APPEND GPUPROC_CUDA_SOURCES circulant/steps.cu)

# Deconvolution
list(APPEND GPUPROC_SOURCES
    deconvolve/bead.cpp deconvolve/blur_search.cpp deconvolve/deconvolve.cpp deconvolve/estimate_blur.cpp
    deconvolve/estimate_psf.cpp deconvolve/evidence.cpp deconvolve/linear.cpp deconvolve/lucy.cpp deconvolve/optics.cpp
    deconvolve/plan.cpp deconvolve/problem.cpp deconvolve/psf.cpp deconvolve/psf_search.cpp deconvolve/solver.cpp
    deconvolve/tiling.cpp deconvolve/total_variation.cpp)
list(APPEND GPUPROC_CUDA_SOURCES deconvolve/steps.cu)

# Walsh transform
list(APPEND GPUPROC_SOURCES walsh/cpu.cpp walsh/keep_largest.cpp walsh/planner.cpp walsh/tile.cpp walsh/walsh.cpp)
list(APPEND GPUPROC_CUDA_SOURCES walsh/pass.cu walsh/steps.cu)

# Running DFT
list(APPEND GPUPROC_SOURCES running_dft/accumulator.cpp running_dft/cpu.cpp running_dft/running_dft.cpp
    running_dft/trend.cpp)
list(APPEND GPUPROC_CUDA_SOURCES running_dft/add_run.cu running_dft/steps.cu)

foreach(sources GPUPROC_SOURCES GPUPROC_CUDA_SOURCES GPUPROC_NO_CUDA_SOURCES)
    list(TRANSFORM ${sources} PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
endforeach()
