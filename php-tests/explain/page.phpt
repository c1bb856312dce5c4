--TEST--
The page works in a browser: controls, legible pictures, both engines, and text that stays text
--SKIPIF--
<?php
require __DIR__ . '/explain.inc';
if (!chromium()) die('skip chromium is not installed');
?>
--FILE--
<?php
require __DIR__ . '/explain.inc';

use ZvalScope\Engine;

function browse(string $check, string $code, Engine $engine = Engine::Current): void
{
    $folder = sys_get_temp_dir() . '/zvalscope-page-' . getmypid();
    mkdir($folder);
    $script = file_get_contents(__DIR__ . '/page-checks.js');
    $report = "document.body.append(Object.assign(document.createElement('pre'), { id: 'report', textContent: $check() }))";
    $page = ZvalScope\explain($code, $engine)->html();
    check(0, preg_match('~\b(src|href)=|url\(|@import~', $page), 'the page needs no other file');
    file_put_contents("$folder/page.html", $page . '<script>{' . str_replace('</', '<\/', $script) . "$report}</script>");
    $options = '--window-size=1400,900 --dump-dom';
    $quoted = escapeshellarg($folder);
    $dom = shell_exec(chromium() . " $options --user-data-dir=$quoted/profile $quoted/page.html 2>/dev/null; rm -rf $quoted");
    echo "$check: ", preg_match('~<pre id="report">(.*?)</pre>~s', $dom ?? '', $found) ? $found[1] : 'no report', "\n";
}

browse('controls', lesson(13));
browse('legibility', lesson(13), Engine::Php56);
browse('legibility', lesson(16));
browse('legibility', <<<'PHP'
    <?php
    function grow(int $depth, ?object $parent): object {
        $node = (object) ['parent' => $parent, '名前' => str_repeat('木', $depth + 1)];
        $node->children = $depth ? [grow($depth - 1, $node), grow($depth - 1, $node)] : [];
        return $node;
    }
    $tree = grow(3, null);
    PHP);
browse('engines', lesson(8), Engine::Php56);
browse('texts', '<?php echo "</script><i><!--"; $a = range(1, 2); $a["</script><i>"] = str_repeat("</script><i>", 2);');
?>
--EXPECT--
controls: 2 / 10 on line 4
3 / 10 on line 5
2 / 10 on line 4
10 / 10 on line 12
9 / 10 on line 10
7 / 10 on line 10
2 / 10 on line 4
1 / 10 on line 3
same picture again: true
theme changes: true
marked: true
trapline 9: $v is still bound to $a[2], left over from the foreach by reference on line 4, so this write changed both. Unset the variable after that loop.
output: 1
legibility: legible, up to 7 boxes
legibility: legible, up to 5 boxes
legibility: legible, up to 42 boxes
engines: PHP 5 line 7: globals, zval: string(3), zval: string(3)
PHP 8 line 7: globals, reference, string(3)
after a click: 1 shown
texts: 0 elements were injected; the text is in #source, #output, svg, .notes
