#include "app/gui/results/welcomepage.h"

#include "app/gui/theme/layouts.h"
#include "app/gui/theme/plaintext.h"

#include <QLabel>
#include <QPushButton>

namespace rdmascope {

WelcomePage::WelcomePage() : m_try(new QPushButton("Try it on this machine")) {
    fillWithCanvas(*this);

    auto* open = new QPushButton("Open results…");

    connect(m_try, &QPushButton::clicked, this, &WelcomePage::tryRequested);
    connect(open, &QPushButton::clicked, this, &WelcomePage::openRequested);
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    for (auto* button : {m_try, open}) {
        button->setMinimumSize(190, 30);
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
    m_title = centred({}, TextRole::Title);
    column->addWidget(m_title);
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
    setNodeCount(0);
}

void WelcomePage::setNodeCount(std::size_t count) {
    if (count == 0)
        m_title->setText("Name two nodes and press Run");
    else
        m_title->setText(count == 1 ? "Name a second node and press Run"
                                    : "Choose a path, or just press Run");
    setLook(m_try, count == 0 ? "primary" : "");
}

} // namespace rdmascope
