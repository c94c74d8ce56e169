/** @file
 * @brief The version of these headers. The builds and the Python package read it from here.
 */
#pragma once

//! @addtogroup gpuproc_execution
//! @{

#define GPUPROC_VERSION_MAJOR 1  //!< The first number of the version.
#define GPUPROC_VERSION_MINOR 2  //!< The second. A program must be compiled again when this or the first changes.
#define GPUPROC_VERSION_PATCH 0  //!< The third.

//! @}
