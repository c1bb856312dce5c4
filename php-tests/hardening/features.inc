<?php
// Uses every feature, with results that must be the same in every request.

use ZvalScope\{Engine, Exception, Snapshot};

use function ZvalScope\{dump, explain, holders, inspect, predict_unset, refcount, scope, shares, snapshot};
use function ZvalScope\{start_copy_trace, stop_copy_trace, trace_copies, verify};

final class Registry
{
    public static array $items = [];
}

function look(): array
{
    $list = range(1, 2);
    $same = $list;
    $bound = &$same;
    ob_start();
    dump($list);
    $scope = scope();
    return [refcount($list), shares($list, $same), inspect($bound)->isReference, ob_get_clean(),
        str_contains($scope->text(), '$bound'), str_contains($scope->svg(), '<svg'), json_decode($scope->json())->version];
}

function search_heap(string $path): array
{
    $before = snapshot();
    Registry::$items['kept'] = new ArrayObject([1]);
    $cycle = new stdClass();
    $cycle->self = $cycle;
    unset($cycle);
    $after = snapshot();
    $after->save($path);
    return [count($after->cycles()), count($after->since($before)->groups) > 0, count($after->largest(3)),
        count($after->types()) > 0, count(Snapshot::load($path)->instancesOf('ArrayObject')),
        (string) holders(Registry::$items['kept'])[0], predict_unset(Registry::$items['kept'])->freedBytes > 0];
}

function find_copies(): array
{
    try {
        stop_copy_trace();
        $wasOpen = true;
    } catch (Exception) {
        $wasOpen = false;
    }
    // Left open, for the next request not to find.
    start_copy_trace();
    $rows = range(1, 100);
    $report = trace_copies(function () use ($rows): void {
        $rows[] = 0;
    });
    return [$wasOpen, $report->count, $report->sites[0]->elements, strlen($report->text() . $report->json()) > 0];
}

function follow(): array
{
    $code = '<?php $a = range(1, 3); $b = $a; $c = &$b; $c[] = 4;';
    return [verify($code)->outcome->name, str_contains(explain($code)->html(), '<html'),
        count(json_decode(explain($code, Engine::Php56)->json())->steps)];
}
