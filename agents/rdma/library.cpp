#include "agents/rdma/library.h"

#include <dlfcn.h>

namespace rdmascope {

SharedLibrary::SharedLibrary(const char* name) : m_handle(dlopen(name, RTLD_NOW | RTLD_GLOBAL)) {}

void* SharedLibrary::find(const char* symbol) const {
    return m_handle ? dlsym(m_handle, symbol) : nullptr;
}

const VerbsLibrary& verbs() {
    static const VerbsLibrary library;
    return library;
}

const CmLibrary& rdmacm() {
    static const CmLibrary library;
    return library;
}

} // namespace rdmascope
