#pragma once

#include "methods/shared/location_sums.hpp"
