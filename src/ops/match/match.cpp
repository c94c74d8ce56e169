#include <opencv2/gpuproc/match.hpp>

#include "core/operation.hpp"
#include "core/values.hpp"
#include "ops/match/match_plan.hpp"
#include "ops/match/picking.hpp"

namespace cv::gpuproc {
namespace ops::match {
namespace {

constexpr int kValuesPerMatch = 3;

Size positionsOf(const Pattern& pattern, Size image) { return image - pattern.size + Size(1, 1); }

void requireFits(const Pattern& pattern, const std::string& name, Size image, int type) {
    if (pattern.type != type) {
        refuse(name, " is ", typeText(pattern.type), "; it must have the image's type, ", typeText(type));
    }
    if (positionsOf(pattern, image).empty()) {
        refuse(name, " is ", sizeText(pattern.size), ", which does not fit in the image of ", sizeText(image));
    }
}

void requireValid(const MatchOptions& options, const std::vector<Pattern>& patterns) {
    const int most = kMaxSide / int(patterns.size());
    if (options.count < 1 || options.count > most) refuse("count is ", options.count, "; it must be from 1 to ", most);
    if (!(options.maxOverlap >= 0 && options.maxOverlap <= 1))
        refuse("maxOverlap is ", options.maxOverlap, "; it must be from 0 to 1");
    if (std::isnan(options.minScore) || std::isnan(options.maxScore)) refuse("minScore or maxScore is NaN");
    const bool lessIsBetter = patterns.front().scoring.isDifference;
    if (lessIsBetter && options.minScore != MatchOptions().minScore)
        refuse("minScore is ", options.minScore, ", but by this method less is better; give maxScore");
    if (!lessIsBetter && options.maxScore != MatchOptions().maxScore)
        refuse("maxScore is ", options.maxScore, ", but by this method more is better; give minScore");
}

/// What matchTemplate() caches. A caller that passes one template for frame after frame has it transformed only once.
struct RecentMatch {
    RecentMatch(const Site& site, const MatchNeeds& needs) : plan(site, needs) {}

    size_t bytes() const { return plan.bytes() + templ.bytes(); }

    MatchPlan plan;
    MatchPlan::Template templ;
};

/// What a TemplateMatcher holds on one site.
struct PreparedMatcher {
    PreparedMatcher(const Site& site, const MatchNeeds& needs, const std::vector<Pattern>& patterns)
        : plan(site, needs),
          templates(patterns.size()),
          map(Buffer::lasting(site, sizeof(float) * needs.image.width * needs.image.height)),
          peaks(Buffer::lasting(site, sizeof(Peak) * Picking::cellsOf(needs.image.width, needs.image.height).count())) {
        for (size_t index = 0; index < patterns.size(); ++index) plan.prepare(site, patterns[index], templates[index]);
        for (const MatchPlan::Template& templ : templates) plan.specialize(site, templ);
    }

    /// Fills the rows of `matches` from scores that it uses up.
    void pick(const Site& site, const Pattern& pattern, const View& scores, const MatchOptions& options,
              const View& matches) const {
        const bool lessIsBetter = pattern.scoring.isDifference;
        const double area = Size2d(pattern.size).area();
        // A share such as 0.29 of 100 pixels must not fall short of 29 by its rounding.
        const auto mostShared = int64_t(lesser(options.maxOverlap * area * (1 + DBL_EPSILON), area - 1));
        const Picking job{scores,
                          lessIsBetter ? -1.F : 1.F,
                          lessIsBetter ? -options.maxScore : options.minScore,
                          pattern.size.width,
                          pattern.size.height,
                          mostShared,
                          peaks.data<Peak>(),
                          matches};
        if (!site.onGpu()) return pickOnHost(job);
        if constexpr (gpu::kBuilt) pickOnGpu(site.stream, job);
    }

    size_t bytes() const {
        size_t total = plan.bytes() + map.bytes() + peaks.bytes();
        for (const MatchPlan::Template& templ : templates) total += templ.bytes();
        return total;
    }

    MatchPlan plan;
    std::vector<MatchPlan::Template> templates;
    Buffer map;
    Buffer peaks;
};

}  // namespace
}  // namespace ops::match

using namespace ops::match;

void matchTemplate(InputArray image, InputArray templ, OutputArray result, int method, InputArray mask,
                   const Executor& executor) {
    Operation operation("matchTemplate", executor);
    const Size size = inspect(image, "image", kMatchable).size();
    const Size other = inspect(templ, "templ", kMatchable).size();
    const bool swaps = mask.empty() && other != size && other.width >= size.width && other.height >= size.height;
    const Array& in = operation.input(swaps ? templ : image, "image", kMatchable);
    const Pattern pattern(swaps ? image : templ, mask, method, "", executor);
    requireFits(pattern, "templ", in.size(), in.type());
    Destination& out = operation.output(result, "result", positionsOf(pattern, in.size()), CV_32FC1);
    requireTransformable(in);
    MatchNeeds needs{in.size(), in.type()};
    needs.add(pattern);
    operation.run(cpuSecondsToMatch(in.size(), pattern), [&](Stage& stage) {
        const Site& site = stage.site();
        const auto recent = cachedPlan<RecentMatch>(site, needs.keyOn(site), needs);
        recent->plan.countCall();
        recent->plan.prepare(site, pattern, recent->templ);
        recent->plan.setImage(stage.read(in));
        recent->plan.score(site, pattern, recent->templ, stage.write(out));
    });
}

struct TemplateMatcher::Impl {
    Impl(Size size, const InputList& templates, int method, const InputList& masks, const Executor& executor)
        : plans([this](const Site& site) { return std::make_unique<PreparedMatcher>(site, needs, patterns); }) {
        const ErrorContext context("TemplateMatcher");
        requireImageSize("size", size);
        if (templates.size() == 0) refuse("templates is empty, but must hold at least one");
        if (masks.size() != 0 && masks.size() != templates.size()) {
            refuse("masks has ", masks.size(), " entries; it must have none, or one for each of the ", templates.size(),
                   " templates");
        }
        for (size_t index = 0; index < templates.size(); ++index) {
            const std::string suffix = templates.size() > 1 ? text('[', index, ']') : "";
            patterns.emplace_back(templates[index], masks.size() != 0 ? masks[index] : _InputArray(), method, suffix,
                                  executor);
            requireFits(patterns.back(), "templ" + suffix, size, patterns.front().type);
        }
        needs = {size, patterns.front().type};
        for (const Pattern& pattern : patterns) needs.add(pattern);
        prepareOrFallBack(executor, [&](const Site& site) { plans.prepare(site); });
    }

    const Array& input(Operation& operation, InputArray image) const {
        const Array& in = operation.input(image, "image", kMatchable);
        requirePreparedFor(in, needs.image, needs.type);
        requireTransformable(in);
        return in;
    }

    std::vector<Pattern> patterns;
    MatchNeeds needs{};
    PreparedPlans<PreparedMatcher> plans;
};

TemplateMatcher::TemplateMatcher(Size size, InputArray templ, int method, InputArray mask, const Executor& executor)
    : TemplateMatcher(ofMany(size, {templ}, method, {mask}, executor)) {}

TemplateMatcher TemplateMatcher::ofMany(Size size, const InputList& templates, int method, const InputList& masks,
                                        const Executor& executor) {
    return TemplateMatcher(std::make_unique<Impl>(size, templates, method, masks, executor));
}

TemplateMatcher::TemplateMatcher(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
TemplateMatcher::TemplateMatcher(TemplateMatcher&& other) noexcept = default;
TemplateMatcher& TemplateMatcher::operator=(TemplateMatcher&& other) noexcept = default;
TemplateMatcher::~TemplateMatcher() = default;

TemplateMatcher::Impl& TemplateMatcher::impl() const {
    if (!impl_) refuse("this TemplateMatcher has been moved from");
    return *impl_;
}

void TemplateMatcher::apply(InputArray image, OutputArray result, int index, const Executor& executor) const {
    Operation operation("TemplateMatcher::apply", executor);
    const std::vector<Pattern>& patterns = impl().patterns;
    const Array& in = impl().input(operation, image);
    if (size_t(index) >= patterns.size()) refuse("index is ", index, "; it must be from 0 to ", patterns.size() - 1);
    Destination& out = operation.output(result, "result", positionsOf(patterns[index], in.size()), CV_32FC1);
    operation.run(cpuSecondsToMatch(in.size(), patterns[index]), [&](Stage& stage) {
        const auto prepared = impl().plans.on(stage.site());
        prepared->plan.setImage(stage.read(in));
        prepared->plan.score(stage.site(), patterns[index], prepared->templates[index], stage.write(out));
    });
}

void TemplateMatcher::findInto(InputArray image, OutputArray matches, int count, const Executor& executor) const {
    findInto(image, matches, MatchOptions{count}, executor);
}

void TemplateMatcher::findInto(InputArray image, OutputArray matches, const MatchOptions& options,
                               const Executor& executor) const {
    Operation operation("TemplateMatcher::find", executor);
    const std::vector<Pattern>& patterns = impl().patterns;
    const Array& in = impl().input(operation, image);
    requireValid(options, patterns);
    const int count = options.count;
    Destination& out = operation.output(matches, "matches", {kValuesPerMatch, count * int(patterns.size())}, CV_32FC1);
    double seconds = 0;
    for (const Pattern& pattern : patterns) seconds += cpuSecondsToMatch(in.size(), pattern);
    operation.run(seconds, [&](Stage& stage) {
        const auto prepared = impl().plans.on(stage.site());
        prepared->plan.setImage(stage.read(in));
        const View rows = stage.write(out);
        for (size_t index = 0; index < patterns.size(); ++index) {
            const Size positions = positionsOf(patterns[index], in.size());
            const View scores = prepared->map.view(positions.width, positions.height, k32F);
            prepared->plan.score(stage.site(), patterns[index], prepared->templates[index], scores);
            prepared->pick(stage.site(), patterns[index], scores, options, rows.rows(int(index) * count, count));
        }
    });
}

std::vector<TemplateMatch> TemplateMatcher::find(InputArray image, int count, const Executor& executor) const {
    return find(image, MatchOptions{count}, executor);
}

std::vector<TemplateMatch> TemplateMatcher::find(InputArray image, const MatchOptions& options,
                                                 const Executor& executor) const {
    Mat1f rows;
    findInto(image, rows, options, executor);
    std::vector<TemplateMatch> matches;
    for (int row = 0; row < rows.rows; ++row) {
        if (rows(row, 0) >= 0)
            matches.push_back({row / options.count, {int(rows(row, 0)), int(rows(row, 1))}, rows(row, 2)});
    }
    return matches;
}

size_t TemplateMatcher::bytes() const { return impl().plans.bytes(); }

}  // namespace cv::gpuproc
