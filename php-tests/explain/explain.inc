<?php

require_once __DIR__ . '/../check.inc';

const EXAMPLES = __DIR__ . '/../../examples';

function lesson(int $number): string
{
    return file_get_contents(glob(sprintf('%s/%02d-*.php', EXAMPLES, $number))[0]);
}

function story(string $code, mixed ...$options): array
{
    return json_decode(ZvalScope\explain($code, ...$options)->json(), true, flags: JSON_THROW_ON_ERROR);
}

/** Each sentence as "line: text", of the given topics or else of all. */
function sentences(string $code, array $topics = [], mixed ...$options): string
{
    $story = story($code, ...$options);
    $text = in_array($story['outcome'], ['agrees', 'unchecked']) ? '' : "{$story['outcome']}: {$story['detail']}\n";
    foreach (array_merge(...array_column($story['story'] ?? $story['steps'], 'notes')) as $note) {
        $text .= !$topics || in_array($note['topic'], $topics) ? "{$note['line']}: {$note['text']}\n" : '';
    }
    return $text;
}

/** The exit status, standard output and standard error of a command line of this PHP. */
function run(array $arguments, string $input = ''): array
{
    $command = php_command() . ' ' . implode(' ', array_map('escapeshellarg', $arguments));
    $process = proc_open($command, [['pipe', 'r'], $out = tmpfile(), $err = tmpfile()], $pipes, __DIR__ . '/../..');
    fwrite($pipes[0], $input);
    fclose($pipes[0]);
    $status = proc_close($process);
    return [$status, ...array_map(fn ($file) => rewind($file) ? stream_get_contents($file) : '', [$out, $err])];
}

/** The command line of a headless browser. As root it starts only without its sandbox. */
function chromium(): ?string
{
    $browser = trim((string) shell_exec('command -v chromium || command -v chromium-browser || command -v google-chrome'));
    $options = '--headless --disable-gpu --disable-background-networking --disable-component-update --no-first-run';
    return $browser ? "$browser $options" . (fileowner('/proc/self') === 0 ? ' --no-sandbox' : '') : null;
}
