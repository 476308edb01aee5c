/* The reader's arguments, which framework/usd/stage.c writes: each is a name, and then its value. */
#ifndef USD_READER_OPTIONS_H
#define USD_READER_OPTIONS_H

#include <glib.h>

#include <map>
#include <string>
#include <vector>

namespace gesso_usd {

/*
 *   task           `read` the stage, `list` its files, or give its `range` of time codes
 *   stage          its path
 *   up, unit       as the keys under `scene`, or empty and 0
 *   first-frame, fps   the frame that is time 0, and the frames in a second
 *   margin         how many frames before and after its own a state needs samples of
 *   threads, subdivision
 *   purposes       a bit for each of default, render, proxy and guide
 *   root, mask     one for each folder, or path
 *   variant        three for each choice: the pattern, the set and the variant
 */
class Arguments {
  public:
    Arguments(int count, char **words)
    {
        for (int i = 1; i + 1 < count; i += 2)
            values_[words[i]].emplace_back(words[i + 1]);
    }

    std::vector<std::string> all(const char *name) const
    {
        auto found = values_.find(name);
        return found == values_.end() ? std::vector<std::string>() : found->second;
    }

    std::string text(const char *name) const { return all(name).empty() ? "" : all(name)[0]; }
    double number(const char *name) const { return g_ascii_strtod(text(name).c_str(), nullptr); }

  private:
    std::map<std::string, std::vector<std::string>> values_;
};

} // namespace gesso_usd

#endif
