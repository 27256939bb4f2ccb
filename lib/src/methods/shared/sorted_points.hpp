#pragma once

#include "methods/shared/packing.hpp"
