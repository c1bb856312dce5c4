// Appended to a page, which it then uses as a person would. What it returns ends up in the element #report.

const all = selector => [...document.querySelectorAll(selector)];
const press = key => dispatchEvent(new KeyboardEvent('keydown', { key }));
const position = () => document.getElementById('position').value;

/** Looks at every step as the browser laid it out, with its fonts. */
function legibility() {
    const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    const inside = (a, b) => a.x >= b.x && a.y >= b.y && a.x + a.width <= b.x + b.width && a.y + a.height <= b.y + b.height;
    const faults = new Set();
    let [mostBoxes, previous] = [0, null];
    for (press('Home'); position() !== previous; press('ArrowRight')) {
        previous = position();
        for (const svg of all('.pane:not([hidden]) svg')) {
            const areas = selector => [...svg.querySelectorAll(selector)].map(shape => shape.getBBox());
            const [boxes, texts] = [areas('.outline'), areas('text')];
            const collide = list => list.some((a, index) => list.slice(0, index).some(b => overlap(a, b)));
            mostBoxes = Math.max(mostBoxes, boxes.length);
            if (collide(boxes)) faults.add('boxes overlap');
            if (collide(texts)) faults.add('texts overlap');
            if (!texts.every(text => boxes.some(box => inside(text, box)))) faults.add('a text leaves its box');
            if (!boxes.every(box => inside(box, svg.viewBox.baseVal))) faults.add('a box is cut off');
            for (const path of svg.querySelectorAll('.arrow path')) {
                for (let along = 2, length = path.getTotalLength(); along < length; along += 12) {
                    const { x, y } = path.getPointAtLength(along);
                    if (boxes.some(box => overlap({ x, y, width: 0, height: 0 }, box))) faults.add('an arrow crosses a box');
                }
            }
        }
    }
    return `${[...faults].join(', ') || 'legible'}, up to ${mostBoxes} boxes`;
}

function controls() {
    const click = id => document.getElementById(id).click();
    const picture = () => all('svg')[0].innerHTML;
    const slide = value => Object.assign(document.getElementById('slider'), { value }).dispatchEvent(new Event('input'));
    const first = picture();
    const moves = [
        () => click('next'), () => press('ArrowRight'), () => press('ArrowLeft'), () => click('last'), () => click('back'),
        () => slide(7), () => all('#source div')[3].click(), () => press('Home'),
    ];
    const trail = moves.map(move => (move(), `${position()} on line ${all('#source .current')[0].dataset.line}`));
    const paper = () => getComputedStyle(all('.card')[0]).fill;
    const light = paper();
    click('theme');
    const facts = [`same picture again: ${picture() === first}`, `theme changes: ${paper() !== light}`];
    slide(7);
    facts.push(`marked: ${all('.mark').length > 0}`, all('li.trap')[0].textContent, `output: ${all('#output')[0].textContent}`);
    return [...trail, ...facts].join('\n');
}

function engines() {
    const shown = () => all('.pane:not([hidden])').map(pane => {
        const titles = [...pane.querySelectorAll('.title')].map(title => title.textContent).sort();
        return `${pane.querySelector('.php').textContent.slice(0, 5)} ${pane.querySelector('.place').textContent}: ${titles.join(', ')}`;
    }).join('\n');
    press('ArrowRight');
    press('ArrowRight');
    const before = shown();
    document.getElementById('compare').click();
    return `${before}\nafter a click: ${all('.pane:not([hidden])').length} shown`;
}

function texts() {
    press('End');
    const has = selector => all(selector).some(node => node.textContent.includes('</script><i>'));
    const places = ['#source', '#output', 'svg', '.notes'].filter(has);
    return `${all('i').length} elements were injected; the text is in ${places.join(', ')}`;
}
