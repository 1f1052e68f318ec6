#!/usr/bin/python3
"""What docs/releasing.md promises of the workflows."""
import glob
import os
import re
import unittest

import yaml

FLOWS = {}
for path in glob.glob('.github/workflows/*.yml'):
    with open(path) as file:
        FLOWS[os.path.basename(path)[:-4]] = yaml.load(file, yaml.BaseLoader)
RELEASE = FLOWS['release']['jobs']
JOBS = {(flow, name): job for flow in FLOWS
        for name, job in FLOWS[flow]['jobs'].items()}
ACCEPTANCE = './.github/workflows/acceptance.yml'


class Workflows(unittest.TestCase):
    def test_actions_are_pinned(self):
        for job in JOBS.values():
            for step in job.get('steps', []):
                if 'uses' in step:
                    self.assertRegex(step['uses'], r'^[.$]/|@[0-9a-f]{40}$')

    def test_least_permissions(self):
        for flow in FLOWS.values():
            self.assertEqual(flow['permissions'], {'contents': 'read'})
        self.assertEqual(
            {(*name, what) for name, job in JOBS.items()
             for what, how in job.get('permissions', {}).items()
             if how == 'write'},
            {('release', 'attest', 'attestations'),
             ('release', 'attest', 'id-token'),
             ('release', 'commit', 'contents'),
             ('release', 'publish', 'contents'),
             ('release', 'announce', 'contents')})

    def test_only_main_releases(self):
        self.assertEqual(FLOWS['release']['on']['push'],
                         {'branches': ['main'], 'paths': ['VERSION']})
        self.assertEqual(RELEASE['build']['if'],
                         "github.ref == 'refs/heads/main'")
        for job in JOBS.values():
            if re.search(r"secrets\.|'contents': 'write'", str(job)):
                self.assertEqual(job['environment'], 'release')

    def test_each_step_waits_for_the_last(self):
        order = ['build', 'attest', 'commit', 'accept', 'publish', 'announce']
        self.assertEqual(list(RELEASE), order)
        for before, name in zip(order, order[1:]):
            self.assertIn(before, RELEASE[name]['needs'])
            self.assertNotIn('if', RELEASE[name])
        self.assertNotIn('continue-on-error', str(JOBS))
        self.assertEqual(RELEASE['accept']['uses'], ACCEPTANCE)
        self.assertIn('needs.commit', RELEASE['accept']['with']['commit'])

    def test_acceptance_cannot_skip_the_agent(self):
        guard = JOBS['acceptance', 'guard']
        self.assertEqual(guard['strategy']['matrix'], {
            'mode': ['block', 'audit'],
            'runner': [f'ubuntu-{year}.04{arch}' for year in (22, 24, 26)
                       for arch in ('', '-arm')]})
        start = next(s for s in guard['steps'] if s.get('uses') == './picket')
        proof = next(s for s in guard['steps'] if 'run' in s)
        self.assertIn('accept.sh', proof['run'])
        self.assertNotIn('enabled', start['with'])
        boxes = [s for s in guard['steps']
                 if s.get('uses') == './picket/sandbox']
        self.assertEqual(len(boxes), 2)
        for part in JOBS['acceptance', 'bundle'], guard, start, proof, *boxes:
            self.assertNotIn('if', part)

    def test_acceptance_covers_pre_artifacts_and_caches(self):
        pre = JOBS['acceptance', 'pre']
        self.assertEqual(pre['strategy'],
                         JOBS['acceptance', 'guard']['strategy'])
        # accept.sh comes before the Action's step, so only pre can pass it.
        self.assertRegex(
            ' '.join(s.get('uses') or s['run'] for s in pre['steps']),
            r'^\$/regress/action/fetch .*accept.sh.* \$/regress/action/built '
            '.*upload-artifact.*download-artifact.* cmp '
            '.*cache/save.*cache/restore.* cmp ')
        for part in pre, *pre['steps']:
            self.assertNotIn('if', part)
        for caller in RELEASE['accept'], JOBS['drift', 'accept']:
            self.assertEqual(caller['permissions'], pre['permissions'])

    def test_the_latest_release_is_run_on_a_schedule(self):
        self.assertIn('schedule', FLOWS['drift']['on'])
        self.assertIn('verify.sh', str(JOBS['drift', 'latest']))
        self.assertEqual(JOBS['drift', 'accept']['uses'], ACCEPTANCE)


unittest.main()
