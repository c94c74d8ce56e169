#include "files/pending_file.hpp"

#include <cerrno>
#include <csignal>
#include <mutex>
#include <random>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <semaphore.h>
#include <unistd.h>

#include "text/text.hpp"

namespace app {
namespace {

struct Registry {
    std::mutex mutex;
    std::set<fs::path> files;
};

Registry& registry() {
    static auto* const instance = new Registry;  // never destroyed, since a signal may come during exit
    return *instance;
}

sem_t signalled;
volatile std::sig_atomic_t receivedSignal = 0;

/// A handler may not take the registry's lock, so it wakes a thread that does.
void onSignal(int number) {
    receivedSignal = number;
    sem_post(&signalled);
}

void cleanUpAfterSignal() {
    while (sem_wait(&signalled) != 0) continue;
    registry().mutex.lock();  // for good: nothing more is created or renamed
    for (const fs::path& file : registry().files) unlink(file.c_str());
    std::signal(receivedSignal, SIG_DFL);
    std::raise(receivedSignal);
}

}  // namespace

void removePendingFilesOnSignals() {
    // These two become failed writes, which clean up after themselves.
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    sem_init(&signalled, 0, 0);
    std::thread(cleanUpAfterSignal).detach();
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        if (std::signal(number, onSignal) == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
    }
}

void requireWritable(const fs::path& target, bool replace) {
    if (!replace && fs::exists(target)) {
        throw std::runtime_error(text(target.string(), " exists; --force replaces it"));
    }
}

PendingFile::PendingFile(fs::path target, bool replace) : target_(std::move(target)), replace_(replace) {
    // Random, because process numbers repeat among the nodes that share a folder.
    std::random_device random;
    temporary_ = target_.parent_path() / text(".gpuproc-", std::hex, random(), random(), ".part");
    const std::lock_guard lock(registry().mutex);
    descriptor_ = open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail();
    registry().files.insert(temporary_);
}

PendingFile::~PendingFile() {
    if (descriptor_ >= 0) close(descriptor_);
    const std::lock_guard lock(registry().mutex);
    if (registry().files.erase(temporary_) != 0) unlink(temporary_.c_str());
}

void PendingFile::write(const std::vector<unsigned char>& bytes) {
    for (size_t done = 0; done < bytes.size();) {
        const ssize_t written = ::write(descriptor_, bytes.data() + done, bytes.size() - done);
        if (written < 0) fail();
        done += written;
    }
}

void PendingFile::commit() {
    // A network file system may report a full disk only here.
    if (close(std::exchange(descriptor_, -1)) != 0) fail();
    const std::lock_guard lock(registry().mutex);
    requireWritable(target_, replace_);
    if (rename(temporary_.c_str(), target_.c_str()) != 0) fail();
    registry().files.erase(temporary_);
}

void PendingFile::fail() const {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot write " + target_.string());
}

}  // namespace app
