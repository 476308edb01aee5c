/* Reading Hydra's data sources, any of which may be absent or of another type than its schema says. */
#ifndef USD_HYDRA_H
#define USD_HYDRA_H

#include "usd/adapter/prims.h"

#include <pxr/imaging/hd/tokens.h>

namespace gesso_usd {

template <class Source, class T> T value_or(const Source &source, T fallback)
{
    return source ? VtValue::Cast<T>(source->GetValue(0)).template GetWithDefault<T>(fallback) : fallback;
}

template <class Source> auto value_of(const Source &source)
{
    return source ? source->GetTypedValue(0) : decltype(source->GetTypedValue(0))();
}

/* shape.cc. A number, a vector of up to four, or an array of those. `width` is 0 for any other type. */
std::vector<Value> to_values(const VtValue &given, int &width);

} // namespace gesso_usd

#endif
