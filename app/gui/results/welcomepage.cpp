#include "app/gui/results/welcomepage.h"

#include "app/gui/theme/layouts.h"
#include "app/gui/theme/plaintext.h"

#include <QLabel>
#include <QPushButton>

namespace rdmascope {

WelcomePage::WelcomePage() {
    fillWithCanvas(*this);
    auto* tryIt = new QPushButton("Try it on this machine");
    auto* open = new QPushButton("Open results…");
    setLook(tryIt, "primary");
    connect(tryIt, &QPushButton::clicked, this, &WelcomePage::tryRequested);
    connect(open, &QPushButton::clicked, this, &WelcomePage::openRequested);
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    for (auto* button : {tryIt, open}) {
        button->setMinimumSize(140, 30);
        buttons->addWidget(button);
    }
    buttons->addStretch();

    const auto centred = [](const QString& text, TextRole role) {
        auto* label = paragraph(text, role);
        label->setAlignment(Qt::AlignCenter);
        return label;
    };
    auto* column = new QVBoxLayout(this);
    column->setSpacing(12);
    column->addStretch();
    column->addWidget(centred("Name two nodes and press Run", TextRole::Title));
    column->addWidget(
        centred("You get latency and bandwidth curves, the path that the bytes really took, and what is "
                "wrong with it.\n"
                "The nodes need only an SSH login.",
                TextRole::Body));
    column->addLayout(buttons);
    column->addWidget(
        centred("Or drop or paste a run, a plan, or the output of OSU, perftest, IMB, qperf, NetPIPE or "
                "ucx_perftest.",
                TextRole::Muted));
    column->addStretch();
}

} // namespace rdmascope
