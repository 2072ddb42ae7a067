// A folder in place of a machine's /, for the probe to read.
#pragma once

#include "tests/support/child.h"

#include <fstream>
#include <map>

namespace rdmascope {

class Tree {
public:
    void write(const std::string& folder, const std::map<std::string, std::string>& files) {
        for (const auto& [name, text] : files) {
            const auto file = root() / folder / name;
            create_directories(file.parent_path());
            std::ofstream(file) << text << '\n';
        }
    }

    void link(const std::string& from, const std::string& to) {
        create_directories((root() / from).parent_path());
        create_symlink(root() / to, root() / from);
    }

    void erase(const std::string& path) { remove_all(root() / path); }

    std::filesystem::path root() const { return m_root.path(); }

private:
    test::Scratch m_root;
};

} // namespace rdmascope
