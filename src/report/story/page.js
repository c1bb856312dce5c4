'use strict';

const byId = id => document.getElementById(id);
const films = JSON.parse(byId('films').textContent);
films.forEach(film => film.frames.forEach(frame => frame.caption = film.captions[frame.caption]));
const frames = films[0].frames;
const lines = byId('source').children;
const compare = byId('compare');

// Only so many steps' output is kept on the page.
const OUTPUT_STEPS = 500;
// A picture is scaled to fit its pane, within these bounds.
const [MIN_SCALE, MAX_SCALE] = [0.65, 1.15];
const CHECKS = {
    whole: 'The real engine had the same values, counts, flags, roots and output after this step.',
    frame: 'The heap is large, so only this frame’s variables, the number of roots and the output were compared.',
    output: 'No state follows this step, so only the output was compared with the real engine’s.',
    none: 'This picture comes from the model alone.',
    engine: 'This is the real engine’s own state. The model cannot say why it changed.',
};

function element(tag, className, ...children) {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
}

function noteItem(note, caption) {
    const parts = note.text.split('`').map((part, index) => index % 2 ? element('code', '', part) : part);
    if (note.line && note.line !== caption.lines[0]) {
        parts.unshift(element('span', 'line', `line ${note.line}: `));
    }
    return element('li', note.topic, element('span', 'topic', note.topic), element('span', 'text', ...parts));
}

// Scrolls a large picture to a change, unless one is in sight already.
function reveal(canvas) {
    const view = canvas.getBoundingClientRect();
    const changes = [...canvas.querySelectorAll('.outline.changed, .mark, .news')].map(shape => shape.getBoundingClientRect());
    const isInSight = area => area.top >= view.top && area.bottom <= view.bottom && area.left >= view.left && area.right <= view.right;
    if (changes.length > 0 && !changes.some(isInSight)) {
        canvas.scrollBy(changes[0].left - view.left - view.width / 3, changes[0].top - view.top - view.height / 3);
    }
}

// Returns a function that shows one frame of the film in the pane.
function projector(film, pane) {
    const part = selector => pane.querySelector(selector);
    const shown = new Set();
    let position = -1;
    const toggle = frame => frame.toggles.forEach(shape => shown.delete(shape) || shown.add(shape));
    return target => {
        while (position < target) toggle(film.frames[++position]);
        while (position > target) toggle(film.frames[position--]);
        const { caption } = film.frames[position];

        const svg = part('svg');
        const shapes = [...shown].sort((a, b) => film.shapes[a][0] - film.shapes[b][0] || a - b);
        svg.innerHTML = shapes.map(shape => film.shapes[shape][1]).join('');
        svg.setAttribute('viewBox', `0 0 ${film.width} ${caption.height}`);
        svg.style.maxWidth = `${film.width * MAX_SCALE}px`;
        svg.style.minWidth = `${film.width * MIN_SCALE}px`;

        part('.place').textContent = caption.heading ? `${caption.place}: ${caption.heading}` : caption.place;
        part('.roots').textContent = `roots: ${caption.roots.toLocaleString('en')}`;
        const [check, label] = caption.check;
        Object.assign(part('.check'), { className: `check ${check}`, textContent: label, title: CHECKS[check] });
        part('.notes').replaceChildren(...caption.notes.map(note => noteItem(note, caption)));
        part('.notes').scrollTop = 0;
        reveal(part('.canvas'));
    };
}

const panes = document.querySelectorAll('.pane');
const projectors = films.map((film, index) => projector(film, panes[index]));
let step = 0;
let marked = [];

function markLines(caption) {
    marked.forEach(line => line.classList.remove('current', 'involved'));
    const [first, last] = caption.lines;
    const current = Array.from({ length: last - first + 1 }, (_, offset) => lines[first - 1 + offset]).filter(Boolean);
    const involved = caption.notes.map(note => lines[note.line - 1]).filter(Boolean);
    current.forEach(line => line.classList.add('current'));
    involved.forEach(line => line.classList.add('involved'));
    marked = [...current, ...involved];

    const source = byId('source');
    const top = current[0]?.offsetTop ?? source.scrollTop;
    if (top < source.scrollTop || top > source.scrollTop + source.clientHeight - 40) {
        source.scrollTop = top - source.clientHeight / 3;
    }
}

function showOutput() {
    const printed = frames.slice(0, step).map(frame => frame.output).filter(Boolean);
    const earlier = (printed.length > OUTPUT_STEPS ? '…' : '') + printed.slice(-OUTPUT_STEPS).join('');
    const output = byId('output');
    output.replaceChildren(earlier, element('mark', '', frames[step].output ?? ''));
    output.scrollTop = output.scrollHeight;
}

function go(target) {
    step = Math.max(0, Math.min(frames.length - 1, target));
    byId('first').disabled = byId('back').disabled = step === 0;
    byId('last').disabled = byId('next').disabled = step >= frames.length - 1;
    if (frames.length === 0) {
        return;
    }
    projectors[0](step);
    if (compare) {
        panes[1].hidden = !compare.checked;
        document.querySelector('main').classList.toggle('compared', compare.checked);
        projectors[1](frames[step].twin);
    }
    markLines(frames[step].caption);
    showOutput();
    byId('slider').value = step + 1;
    byId('position').value = `${(step + 1).toLocaleString('en')} / ${frames.length.toLocaleString('en')}`;
}

const moves = { first: () => 0, back: () => step - 1, next: () => step + 1, last: () => Infinity };
const keys = { Home: moves.first, ArrowLeft: moves.back, ArrowRight: moves.next, End: moves.last };
Object.entries(moves).forEach(([id, move]) => byId(id).addEventListener('click', () => go(move())));
addEventListener('keydown', event => {
    if (keys[event.key] && !event.altKey && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        go(keys[event.key]());
    }
});
byId('slider').max = frames.length;
byId('slider').addEventListener('input', event => go(event.target.value - 1));
compare?.addEventListener('change', () => go(step));

// A click on a line goes to the next step that runs it.
byId('source').addEventListener('click', event => {
    const line = Number(event.target.dataset.line);
    const runsIt = ({ caption }) => caption.lines[0] <= line && line <= caption.lines[1];
    const later = frames.findIndex((frame, index) => index > step && runsIt(frame));
    const target = later < 0 ? frames.findIndex(runsIt) : later;
    if (target >= 0 && getSelection().isCollapsed) {
        go(target);
    }
});
byId('theme').addEventListener('click', () => {
    const dark = byId('dark');
    dark.media = matchMedia(dark.media).matches ? 'not all' : 'all';
});

const goToAnchor = () => go((parseInt(location.hash.slice(1), 10) || 1) - 1);
addEventListener('hashchange', goToAnchor);
goToAnchor();
